package dev.weft.client;

import dev.weft.client.internal.ClientThreads;
import dev.weft.client.stream.Streams;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A connection to a broker. It is safe from any thread, and one is enough for a process. It reconnects by itself.
 *
 * <pre>{@code
 * try (Weft weft = Weft.connect()) {
 *     Messages orders = weft.subscribe("orders.*");
 *     orders.active().then(weft.publish("orders.eu", bytes)).block();
 *     Message first = orders.blockFirst();
 * }
 * }</pre>
 *
 * <p>As usual in Reactor, a {@code Mono} does nothing until it is subscribed to. Failures are {@link WeftException}s.
 * Callbacks run on the client's worker threads, where they may block without delaying other subscriptions.
 */
public interface Weft extends AutoCloseable {
    /** Connects to the URLs in the environment variable {@code WEFT_URL}, or else to this host's broker. */
    static Weft connect() {
        return connect(WeftOptions.defaults());
    }

    /** Connects to the first that answers of some URLs, separated by commas. */
    static Weft connect(String urls) {
        return connect(WeftOptions.defaults().withUrls(urls));
    }

    /**
     * Connects, and blocks until the broker has answered, unless the options say to {@linkplain
     * WeftOptions#withWaitForBroker wait for it} in the background.
     *
     * @throws WeftException if no URL leads to a broker
     */
    static Weft connect(WeftOptions options) {
        return ClientThreads.start(options);
    }

    /**
     * The messages whose subjects match a pattern, where {@code *} stands for one token and {@code >} for the rest. A
     * subscriber that is slower than their publishers slows them down.
     *
     * @throws WeftException if the pattern is not valid
     */
    default Messages subscribe(String pattern) {
        return subscribe(pattern, Subscribe.defaults());
    }

    /** Like {@link #subscribe(String)}, with options. */
    Messages subscribe(String pattern, Subscribe options);

    /**
     * Publishes one message, and completes when it is on its way to the broker. While a slow subscriber holds the subject
     * it waits, and fails at the {@linkplain WeftOptions#withPublishTimeout timeout}. A message that fails, or is
     * cancelled while it waits, is not delivered.
     *
     * @param payload not copied while it waits, so do not change it before the result completes
     */
    Mono<Void> publish(String subject, byte[] payload);

    /** Like {@link #publish(String, byte[])}, with headers or from several buffers. */
    Mono<Void> publish(String subject, Payload payload);

    /**
     * Publishes each payload as a message, taking them no faster than subscribers do, and completes when the last is on
     * its way. This is the fastest way to send many. The source is subscribed to on a worker thread, which it may block.
     * Payloads that it has emitted are sent even if it then fails or the result is cancelled.
     *
     * @param payloads arrays that are not changed after they are emitted; up to 256 are requested ahead
     */
    Mono<Void> publish(String subject, Publisher<byte[]> payloads);

    /** Like {@link #publish(String, Publisher)}, with headers or from several buffers. */
    Mono<Void> publishAll(String subject, Publisher<Payload> payloads);

    /** Like {@link #request(String, Payload, Duration)}, with the client's {@linkplain WeftOptions#withRequestTimeout timeout}. */
    default Mono<Message> request(String subject, byte[] payload) {
        return request(subject, Payload.of(payload));
    }

    /** Like {@link #request(String, byte[])}, with headers or from several buffers. */
    Mono<Message> request(String subject, Payload payload);

    /**
     * Asks one responder, and gives its first reply, or nothing if it completes without one. Cancelling, or the timeout,
     * cancels the responder's work. A request is never sent twice.
     */
    Mono<Message> request(String subject, Payload payload, Duration timeout);

    /** Like {@link #requestStream(String, Payload)}. */
    default Flux<Message> requestStream(String subject, byte[] payload) {
        return requestStream(subject, Payload.of(payload));
    }

    /**
     * Asks one responder for any number of replies. The subscriber's demand, and its cancelling, reach the responder's
     * Flux. The client's request timeout applies only until a responder has begun.
     */
    Flux<Message> requestStream(String subject, Payload payload);

    /** Like {@link #serve(String, int, Function)}, with up to 1,024 requests open at once. */
    default Responder serve(String pattern, Function<Message, ? extends Publisher<Payload>> handler) {
        return serve(pattern, 1024, handler);
    }

    /**
     * Answers requests. All who serve the same pattern share its requests as a group does, and of several patterns that
     * match, the most specific gets them. The requester reads the text of a {@link ReplyException}; any other error
     * is logged, and the requester gets only its id. The responder carries on.
     *
     * @param concurrency how many requests may be open at once, up to 65,536
     * @param handler is called for one request at a time; to block in several at once, use {@code subscribeOn}
     * @throws WeftException if the pattern is not valid
     */
    Responder serve(String pattern, int concurrency, Function<Message, ? extends Publisher<Payload>> handler);

    /**
     * For publishing to a subject without copying.
     *
     * @throws WeftException if the subject is not valid
     */
    Sender sender(String subject);

    /** Like {@link #receive(String, Subscribe, Consumer)}, with the default options. */
    default Receiver receive(String pattern, Consumer<View> handler) {
        return receive(pattern, Subscribe.defaults(), handler);
    }

    /**
     * Subscribes without copying. The handler runs where other callbacks do, and its pace is the subscription's.
     *
     * @throws WeftException if the pattern is not valid
     */
    Receiver receive(String pattern, Subscribe options, Consumer<View> handler);

    /** Like {@link #receive(String, Subscribe, Consumer)}, but the handler runs on the thread that polls the result. */
    PolledReceiver receivePolled(String pattern, Subscribe options, Consumer<View> handler);

    /**
     * Completes when the broker has every message that was published before, those that were waiting included. It fails,
     * once, if a connection has broken with messages that the broker had not confirmed.
     */
    Mono<Void> flush();

    /** Messages that are kept on disk. */
    Streams streams();

    /** Whether the client has a broker now. */
    boolean isConnected();

    /** The other brokers that this one is connected to. */
    Mono<List<Peer>> peers();

    /**
     * What the broker says of its clients, subscriptions and links, as JSON. Later releases may add fields. Needs the permission
     * {@code inspect}.
     */
    Mono<String> report();

    /**
     * Ends the session of another client of this broker, and gives whether there was one. That client is told the reason, loses what it held
     * as a member of groups and consumers, and may connect again. Needs the permission {@code disconnect}, which no anonymous client has.
     *
     * @param clientId as in the {@link #report}: 16 hexadecimal digits
     * @param reason up to 200 characters, or empty
     * @throws IllegalArgumentException if either has another form
     */
    default Mono<Boolean> disconnect(String clientId, String reason) {
        return Mono.error(new UnsupportedOperationException("disconnect"));
    }

    /** The latest change in the connection, and then each new one. A subscriber that lags by 256 misses the oldest. */
    Flux<ConnectionEvent> events();

    /** Like {@link #drain(Publisher)}, with no other work to wait for. */
    default Mono<Void> drain() {
        return drain(Mono.empty());
    }

    /**
     * Stops all subscriptions, responders, consumers and reads with no end from getting anything new, waits until they have finished what they have and
     * open requests are answered, and closes. If that takes longer than the {@linkplain WeftOptions#withCloseTimeout close
     * timeout}, it closes all the same and fails.
     *
     * @param work is waited for as well. A message counts as finished when {@code onNext} returns, so give the end of any
     *     pipeline that goes on with it elsewhere
     */
    Mono<Void> drain(Publisher<?> work);

    /** The largest payload that the broker takes; before the first has answered, the most that any could. */
    int maxMessageBytes();

    /**
     * Completes all subscriptions as if they were cancelled, fails each publish of a Flux that has not ended, flushes, and ends the client's threads. It blocks, and
     * closing twice is harmless.
     *
     * @throws WeftException if a message that was published may not have reached the broker
     */
    @Override
    void close();
}

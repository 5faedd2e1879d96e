package dev.weft.client;

import dev.weft.client.internal.Connector;
import java.util.List;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/**
 * A connection to a broker. It is safe from any thread, and one is enough for a process.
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
     * Connects, and blocks until the broker has answered.
     *
     * @throws WeftException if no URL leads to a broker
     */
    static Weft connect(WeftOptions options) {
        return Connector.connect(options);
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

    /**
     * Publishes each payload as a message, taking them no faster than subscribers do, and completes when the last is on
     * its way. This is the fastest way to send many. The source is subscribed to on a worker thread, which it may block.
     * Payloads that it has emitted are sent even if it then fails or the result is cancelled.
     *
     * @param payloads arrays that are not changed after they are emitted; up to 256 are requested ahead
     */
    Mono<Void> publish(String subject, Publisher<byte[]> payloads);

    /** Completes when the broker has every message that was published before, those that were waiting included. */
    Mono<Void> flush();

    /** The other brokers that this one is connected to. */
    Mono<List<Peer>> peers();

    /** The largest payload that the broker takes. */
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

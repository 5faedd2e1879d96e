package dev.weft.client.internal;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.Peer;
import dev.weft.client.PolledReceiver;
import dev.weft.client.Receiver;
import dev.weft.client.Responder;
import dev.weft.client.Sender;
import dev.weft.client.Subscribe;
import dev.weft.client.View;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.internal.stream.StreamsClient;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.Body;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.sbe.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The API over a {@link ClientAgent}, whoever drives that. */
public sealed class Client implements Weft permits ObservedClient {
    private final ClientAgent agent;
    private final Runnable onClose;
    private volatile @Nullable Streams streams;

    /** Publishers repeat subjects. A race here only encodes one twice, since a topic is immutable. */
    private @Nullable Topic latestTopic;

    Client(ClientAgent agent, Runnable onClose) {
        this.agent = agent;
        this.onClose = onClose;
    }

    public static Weft of(ClientAgent agent, Runnable onClose) {
        Client client = agent.observations == null
                ? new Client(agent, onClose)
                : new ObservedClient(agent, onClose, agent.observations);
        agent.change(() -> agent.capturedPublishes = () -> ((StreamsClient) client.streams()).captured());
        return client;
    }

    @Override
    public Messages subscribe(String pattern, Subscribe options) {
        return new SubscriptionFlux(agent, pattern, Objects.requireNonNull(options));
    }

    @Override
    public Mono<Void> publish(String subject, byte[] payload) {
        Objects.requireNonNull(payload);
        try {
            Topic topic = topic(subject);
            return Mono.create(sink -> SinglePublish.start(agent, topic, Body.of(payload), sink));
        } catch (WeftException e) {
            return Mono.error(e);
        }
    }

    @Override
    public Mono<Void> publish(String subject, Payload payload) {
        try {
            Outgoing message = topic(subject).carry(payload);
            return Mono.create(sink -> SinglePublish.start(agent, message.topic(), message.body(), sink));
        } catch (WeftException e) {
            return Mono.error(e);
        }
    }

    @Override
    public Mono<Void> publish(String subject, Publisher<byte[]> payloads) {
        return feed(subject, Objects.requireNonNull(payloads));
    }

    @Override
    public Mono<Void> publishAll(String subject, Publisher<Payload> payloads) {
        return feed(subject, Objects.requireNonNull(payloads));
    }

    @Override
    public Mono<Message> request(String subject, Payload payload) {
        return request(subject, payload, agent.options.requestTimeout());
    }

    @Override
    public Mono<Message> request(String subject, Payload payload, Duration timeout) {
        Objects.requireNonNull(payload);
        Timeouts.require(timeout);
        try {
            Topic topic = topic(subject);
            return Mono.create(sink -> new SingleCall(agent, topic, timeout, sink).start(payload));
        } catch (WeftException e) {
            return Mono.error(e);
        }
    }

    @Override
    public Flux<Message> requestStream(String subject, Payload payload) {
        try {
            return StreamCall.flux(
                    agent, topic(subject), Objects.requireNonNull(payload), agent.options.requestTimeout());
        } catch (WeftException e) {
            return Flux.error(e);
        }
    }

    @Override
    public Responder serve(String pattern, int concurrency, Function<Message, ? extends Publisher<Payload>> handler) {
        byte[] wanted = SubscriptionFlux.pattern(pattern);
        return new Server(agent, pattern, concurrency, Objects.requireNonNull(handler)).start(wanted);
    }

    @Override
    public Sender sender(String subject) {
        return new ClaimingSender(agent, Topic.of(subject));
    }

    @Override
    public Receiver receive(String pattern, Subscribe options, Consumer<View> handler) {
        return receiver(pattern, options, false, handler);
    }

    @Override
    public PolledReceiver receivePolled(String pattern, Subscribe options, Consumer<View> handler) {
        return receiver(pattern, options, true, handler);
    }

    @Override
    public Flux<ConnectionEvent> events() {
        return agent.read(agent.events::flux);
    }

    @Override
    public Mono<Void> drain(Publisher<?> work) {
        Objects.requireNonNull(work);
        Mono<Void> close = Mono.fromRunnable(onClose);
        return Mono.<Void>create(sink -> {
                    var drain = new Drains.Drain(sink);
                    if (agent.begin(sink, () -> agent.drains.add(drain))) {
                        sink.onDispose(Flux.from(work).subscribe(null, sink::error, () -> drain.workIsDone = true));
                    }
                })
                .onErrorResume(error -> close.then(Mono.error(error)))
                .then(close);
    }

    @Override
    public Mono<Void> flush() {
        return Mono.create(sink -> {
            if (agent.begin(sink, () -> agent.outbox.flush(sink))) {
                sink.onCancel(() -> agent.change(() -> agent.outbox.flushes.cancel(sink)));
            }
        });
    }

    @Override
    public Mono<List<Peer>> peers() {
        return Questions.peers(agent);
    }

    @Override
    public Mono<String> report() {
        return Questions.report(agent);
    }

    @Override
    public Streams streams() {
        Streams known = streams;
        return known != null
                ? known
                : agent.read(() -> {
                    Streams made = streams != null
                            ? streams
                            : new StreamsClient(
                                    new Client(agent, onClose),
                                    agent.options,
                                    agent.workers,
                                    this::hasEnded,
                                    agent.drains.endless,
                                    this::traceDurable);
                    streams = made;
                    return made;
                });
    }

    /** For a store: passes what it has stored on to subscribers, with a call id so that no store captures it again. */
    public Mono<Void> passOn(String subject, Publisher<Payload> payloads) {
        Topic topic = Topic.of(subject).as(Kind.PUBLISH, MessageNumber.STORED, 0);
        return Mono.create(sink -> new Feed(agent, topic, sink).start(payloads));
    }

    @Override
    public boolean isConnected() {
        return agent.read(agent::isConnected);
    }

    @Override
    public int maxMessageBytes() {
        return agent.maxMessageLength();
    }

    @Override
    public void close() {
        onClose.run();
    }

    Publisher<Long> traceDurable(String subject, Function<UnaryOperator<Payload>, Publisher<Long>> operation) {
        return operation.apply(UnaryOperator.identity());
    }

    private boolean hasEnded() {
        return !agent.read(agent::mayStore);
    }

    private ViewReceiver receiver(String pattern, Subscribe options, boolean polled, Consumer<View> handler) {
        byte[] wanted = SubscriptionFlux.pattern(pattern);
        return new ViewReceiver(agent, pattern, options, polled, handler)
                .start(account -> agent.subscriptions.add(wanted, options, account));
    }

    private Mono<Void> feed(String subject, Publisher<?> payloads) {
        try {
            Topic topic = topic(subject);
            return Mono.create(sink -> new Feed(agent, topic, sink).start(payloads));
        } catch (WeftException e) {
            return Mono.error(e);
        }
    }

    private Topic topic(String subject) {
        Topic topic = latestTopic;
        if (topic == null || !topic.name.equals(subject)) {
            topic = Topic.of(subject);
            latestTopic = topic;
        }
        return topic;
    }
}

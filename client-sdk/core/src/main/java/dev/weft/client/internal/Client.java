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
import dev.weft.client.internal.connection.BrokerQueries;
import dev.weft.client.internal.message.Outgoing;
import dev.weft.client.internal.message.Topic;
import dev.weft.client.internal.message.Topics;
import dev.weft.client.internal.publish.ClaimingSender;
import dev.weft.client.internal.publish.FluxPublish;
import dev.weft.client.internal.publish.SinglePublish;
import dev.weft.client.internal.request.RequestServer;
import dev.weft.client.internal.request.SingleCall;
import dev.weft.client.internal.request.StreamCall;
import dev.weft.client.internal.stream.StreamsClient;
import dev.weft.client.internal.subscribe.SubscriptionFlux;
import dev.weft.client.internal.subscribe.ViewReceiver;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.Body;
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
    private final Topics topics = new Topics();
    private volatile @Nullable Streams streams;

    Client(ClientAgent agent, Runnable onClose) {
        this.agent = agent;
        this.onClose = onClose;
    }

    public static Weft of(ClientAgent agent, Runnable onClose) {
        Client client = agent.observations == null
                ? new Client(agent, onClose)
                : new ObservedClient(agent, onClose, agent.observations);
        agent.change(() -> agent.outbox.copies.sendThrough(() -> ((StreamsClient) client.streams()).captured()));
        return client;
    }

    @Override
    public Messages subscribe(String pattern, Subscribe options) {
        return new SubscriptionFlux(agent.subscriptions, agent.observations, pattern, Objects.requireNonNull(options));
    }

    @Override
    public Mono<Void> publish(String subject, byte[] payload) {
        Objects.requireNonNull(payload);
        try {
            return new SinglePublish(agent.outbox, topics.of(subject), Body.of(payload));
        } catch (WeftException e) {
            return Mono.error(e);
        }
    }

    @Override
    public Mono<Void> publish(String subject, Payload payload) {
        try {
            Outgoing message = topics.of(subject).carry(payload);
            return new SinglePublish(agent.outbox, message.topic(), message.body());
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
            Topic topic = topics.of(subject);
            return Mono.create(sink -> new SingleCall(agent.requests, topic, timeout, sink).start(payload));
        } catch (WeftException e) {
            return Mono.error(e);
        }
    }

    @Override
    public Flux<Message> requestStream(String subject, Payload payload) {
        try {
            return StreamCall.flux(
                    agent.requests,
                    topics.of(subject),
                    Objects.requireNonNull(payload),
                    agent.options.requestTimeout());
        } catch (WeftException e) {
            return Flux.error(e);
        }
    }

    @Override
    public Responder serve(String pattern, int concurrency, Function<Message, ? extends Publisher<Payload>> handler) {
        byte[] wanted = SubscriptionFlux.pattern(pattern);
        return new RequestServer(
                        agent,
                        agent.inbox,
                        agent.outbox,
                        agent.responses,
                        pattern,
                        concurrency,
                        Objects.requireNonNull(handler))
                .start(agent.subscriptions, wanted);
    }

    @Override
    public Sender sender(String subject) {
        return new ClaimingSender(agent.outbox, Topic.of(subject));
    }

    @Override
    public Receiver receive(String pattern, Subscribe options, Consumer<View> handler) {
        return ViewReceiver.start(agent.subscriptions, pattern, options, false, handler);
    }

    @Override
    public PolledReceiver receivePolled(String pattern, Subscribe options, Consumer<View> handler) {
        return ViewReceiver.start(agent.subscriptions, pattern, options, true, handler);
    }

    @Override
    public Flux<ConnectionEvent> events() {
        return agent.read(agent.connections.events::flux);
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
        return BrokerQueries.peers(agent.connections);
    }

    @Override
    public Mono<String> report() {
        return BrokerQueries.report(agent.connections);
    }

    @Override
    public Mono<Boolean> disconnect(String clientId, String reason) {
        return BrokerQueries.disconnect(agent.connections, clientId, reason);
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
                                    agent.outbox.streamRoutes(),
                                    agent.drains.endless,
                                    this::traceDurable);
                    streams = made;
                    return made;
                });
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

    private Mono<Void> feed(String subject, Publisher<?> payloads) {
        try {
            Topic topic = topics.of(subject);
            return Mono.create(sink -> new FluxPublish(agent.outbox, topic, sink).start(payloads));
        } catch (WeftException e) {
            return Mono.error(e);
        }
    }
}

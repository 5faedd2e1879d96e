package dev.weft.client.internal;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Responder;
import dev.weft.client.internal.metrics.Observations;
import io.micrometer.observation.transport.Kind;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A client whose sending and serving are observed. It is a class of its own, so that other clients pay nothing. */
final class ObservedClient extends Client {
    private final Observations observations;

    ObservedClient(ClientAgent agent, Runnable onClose, Observations observations) {
        super(agent, onClose);
        this.observations = observations;
    }

    @Override
    public Mono<Void> publish(String subject, byte[] payload) {
        return publish(subject, Payload.of(payload));
    }

    @Override
    public Mono<Void> publish(String subject, Payload payload) {
        Objects.requireNonNull(payload);
        return observations
                .send(Kind.PRODUCER, subject, trace -> super.publish(subject, trace.apply(payload)))
                .then();
    }

    @Override
    public Mono<Void> publish(String subject, Publisher<byte[]> payloads) {
        return publishAll(subject, Flux.from(payloads).map(Payload::of));
    }

    @Override
    public Mono<Void> publishAll(String subject, Publisher<Payload> payloads) {
        Flux<Payload> all = Flux.from(payloads);
        return observations
                .send(Kind.PRODUCER, subject, trace -> super.publishAll(subject, all.map(trace)))
                .then();
    }

    @Override
    public Mono<Message> request(String subject, Payload payload, Duration timeout) {
        Objects.requireNonNull(payload);
        Timeouts.require(timeout);
        return observations
                .send(Kind.CLIENT, subject, trace -> super.request(subject, trace.apply(payload), timeout))
                .singleOrEmpty();
    }

    @Override
    public Flux<Message> requestStream(String subject, Payload payload) {
        Objects.requireNonNull(payload);
        return observations.send(Kind.CLIENT, subject, trace -> super.requestStream(subject, trace.apply(payload)));
    }

    @Override
    public Responder serve(String pattern, int concurrency, Function<Message, ? extends Publisher<Payload>> handler) {
        Objects.requireNonNull(handler);
        Observations.Processing processing = observations.processing(Kind.SERVER, pattern, "");
        return super.serve(pattern, concurrency, request -> processing.process(request, handler));
    }

    @Override
    Publisher<Long> traceDurable(String subject, Function<UnaryOperator<Payload>, Publisher<Long>> operation) {
        return observations.send(Kind.PRODUCER, subject, operation);
    }
}

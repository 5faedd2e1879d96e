package dev.weft.client.internal.stream;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@link Streams} as requests to the stores. */
public final class StreamsClient implements Streams {
    private final Calls calls;
    private final Producer producer;
    private final CapturedPublishes captured;
    private final Endless endless;
    private final Tracer tracer;

    public StreamsClient(
            Weft weft,
            WeftOptions options,
            Executor workers,
            BooleanSupplier hasEnded,
            Endless endless,
            Tracer tracer) {
        this.endless = endless;
        this.tracer = tracer;
        calls = new Calls(weft, options.publishTimeout(), workers, hasEnded);
        producer = new Producer(calls, options.memoryBudgetBytes() / 4);
        captured = new CapturedPublishes(producer, calls, options.memoryBudgetBytes() / 8);
    }

    public CapturedPublishes captured() {
        return captured;
    }

    @Override
    public Mono<StreamInfo> add(StreamSpec spec) {
        return calls.ask(
                        Calls.Target.ANY,
                        StreamSubjects.ADD + spec.name(),
                        new Fields().putSpec(spec).payload())
                .then(info(spec.name()));
    }

    @Override
    public Flux<StreamInfo> list() {
        Flux<Message> listed = calls.stream(StreamSubjects.LIST, new Fields().payload());
        return calls.retrying(Calls.Target.ANY, true, listed.collectList().flux())
                .concatMapIterable(replies -> replies)
                .map(StreamsClient::infoOf)
                .flatMapSequential(unreached -> calls.once(
                                StreamSubjects.USE + unreached.spec().name(),
                                Fields.op("info").payload())
                        .map(StreamsClient::infoOf)
                        .onErrorReturn(WeftException.class, unreached));
    }

    @Override
    public Mono<StreamInfo> info(String stream) {
        return facts(stream, false).map(Fields::info);
    }

    /** The stream and its end are fixed first, so that asking again drops nothing newer. */
    @Override
    public Mono<Void> purge(String stream) {
        return facts(stream, true)
                .flatMap(facts -> ask(
                        StreamSubjects.MANAGE,
                        stream,
                        Fields.op("purge").put("id", facts.text("id")).put("until", facts.number("last") + 1)))
                .then();
    }

    /** The answer may go with the stream, and then asking again finds none. */
    @Override
    public Mono<Void> remove(String stream) {
        return facts(stream, false)
                .flatMap(facts -> ask(
                                StreamSubjects.MANAGE,
                                stream,
                                Fields.op("remove").put("id", facts.text("id")))
                        .onErrorComplete(
                                error -> error instanceof WeftException weft && weft.reason() == Reason.NO_STREAM))
                .then();
    }

    @Override
    public Mono<Void> forget(String stream) {
        return askAnyStore(stream, Fields.op("forget")).then();
    }

    @Override
    public Flux<StreamInfo> resolve(String stream, @Nullable String keeper) {
        return askAnyStore(stream, Fields.op("resolve").put("keeper", Objects.requireNonNullElse(keeper, "")))
                .flatMapIterable(reply -> Fields.of(reply.payload()).each("changed", in -> in.text("name")))
                .concatMap(this::info);
    }

    @Override
    public Mono<Long> publish(String subject, Payload payload) {
        Objects.requireNonNull(payload);
        Publisher<Long> stored = tracer.send(subject, trace -> put(subject, trace.apply(payload)));
        // Mono.from would cancel at the value.
        return stored instanceof Mono<Long> untraced
                ? untraced
                : Flux.from(stored).single();
    }

    private Mono<Long> put(String subject, Payload payload) {
        return Mono.create(sink -> {
            Producer.requireSubject(subject);
            Batch.Item item = producer.prepare(payload);
            producer.requireRoom(item);
            producer.add(subject, item, new SinglePut(sink));
        });
    }

    @Override
    public Flux<Long> publishAll(String subject, Publisher<Payload> payloads) {
        Flux<Payload> all = Flux.from(payloads);
        return Flux.from(tracer.send(subject, trace -> putAll(subject, all.map(trace))));
    }

    private Flux<Long> putAll(String subject, Publisher<Payload> payloads) {
        return Flux.create(sink -> {
            Producer.requireSubject(subject);
            new Pipeline(producer, subject, calls.workers, sink).start(payloads);
        });
    }

    @Override
    public Flux<StoredMessage> read(String stream, Read options) {
        Flux<StoredMessage> messages = Reading.of(calls, stream, options);
        return options.ends() ? messages : endless.add(messages);
    }

    @Override
    public Flux<Delivery> consume(String stream, Consume options) {
        Objects.requireNonNull(options);
        AtomicReference<@Nullable Membership> latest = new AtomicReference<>();
        return endless.add(Flux.create(sink -> new ConsumerMember(this, calls, stream, options, latest, sink).start()));
    }

    /** Which consumer is meant is fixed first, so that asking again removes no newer one. */
    @Override
    public Mono<Void> removeConsumer(String stream, String consumer) {
        String name = Consume.named(consumer).name();
        return ask(StreamSubjects.USE, stream, Fields.op("consumer").put("consumer", name))
                .map(reply -> Fields.of(reply.payload()))
                .flatMap(facts -> {
                    Fields request = Fields.op("remove-consumer").put("consumer", name);
                    if (facts.has(Verdict.CONSUMER_ID)) {
                        request.put(Verdict.CONSUMER_ID, facts.text(Verdict.CONSUMER_ID));
                    }
                    return ask(StreamSubjects.MANAGE, stream, request);
                })
                .then();
    }

    @Override
    public Mono<Long> backup(String stream, Path file) {
        return facts(stream, true).flatMap(facts -> onWorker(() -> new Backups(calls).write(facts.info(), file)));
    }

    @Override
    public Mono<StreamInfo> restore(Path file, UnaryOperator<StreamSpec> change) {
        return onWorker(() -> new Backups(calls).restore(file, change)).flatMap(this::info);
    }

    /** A leader that is still copying the stream knows only a part of them. */
    private Mono<Fields> facts(String stream, boolean mustBeWhole) {
        return ask(StreamSubjects.USE, stream, Fields.op("info").put("whole", mustBeWhole))
                .map(reply -> Fields.of(reply.payload()));
    }

    private Mono<Message> ask(String verb, String stream, Fields request) {
        return Mono.defer(() -> calls.ask(Calls.Target.stream(stream), verb + stream, request.payload()));
    }

    private Mono<Message> askAnyStore(String stream, Fields request) {
        return Mono.defer(() -> calls.ask(
                Calls.Target.ANY,
                StreamSubjects.ADD + Calls.Target.stream(stream).value(),
                request.payload()));
    }

    private <T> Mono<T> onWorker(Supplier<T> work) {
        return Mono.fromFuture(() -> CompletableFuture.supplyAsync(work, calls.workers));
    }

    private static StreamInfo infoOf(Message reply) {
        return Fields.of(reply.payload()).info();
    }
}

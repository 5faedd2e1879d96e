package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.Batches;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.Publish;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.UseRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@link Streams} as requests to the stores. */
public final class StreamsClient implements Streams {
    private static final int MAX_BATCH = 8192;

    private final Calls calls;
    private final Administration administration;
    private final Producer producer;
    private final CapturedPublishes captured;
    private final Endless endless;
    private final Tracer tracer;

    public StreamsClient(
            Weft weft,
            WeftOptions options,
            Executor workers,
            BooleanSupplier hasEnded,
            StreamRoutes routes,
            Endless endless,
            Tracer tracer) {
        this.endless = endless;
        this.tracer = tracer;
        calls = new Calls(weft, options.publishTimeout(), workers, hasEnded);
        administration = new Administration(calls);
        producer = new Producer(calls, routes, options.memoryBudgetBytes() / 4);
        captured = new CapturedPublishes(producer, calls, options.memoryBudgetBytes() / 8);
    }

    public CapturedPublishes captured() {
        return captured;
    }

    @Override
    public Mono<StreamInfo> add(StreamSpec spec) {
        return administration.add(spec);
    }

    @Override
    public Mono<StreamInfo> declare(StreamSpec spec) {
        return add(spec)
                .onErrorResume(
                        error -> Calls.is(error, Reason.CONFLICT),
                        conflict -> administration
                                .edit(spec.name(), old -> spec, false)
                                .onErrorMap(error -> Calls.is(error, Reason.NO_STREAM), error -> conflict));
    }

    @Override
    public Mono<StreamInfo> edit(String stream, UnaryOperator<StreamSpec> change) {
        return administration.edit(stream, change, true);
    }

    @Override
    public Flux<StreamInfo> list() {
        return administration.list();
    }

    @Override
    public Mono<StreamInfo> info(String stream) {
        return administration.info(stream);
    }

    @Override
    public Mono<Void> purge(String stream) {
        return purge(stream, ">").then();
    }

    @Override
    public Mono<Long> purge(String stream, String filter) {
        return administration.purge(stream, filter);
    }

    @Override
    public Mono<Boolean> delete(String stream, long sequence) {
        return administration.delete(stream, sequence);
    }

    @Override
    public Mono<Void> remove(String stream) {
        return administration.remove(stream);
    }

    @Override
    public Mono<Void> forget(String stream) {
        return calls.order(stream, new MeshRequest.Forget(), Reply.Done.class).then();
    }

    @Override
    public Flux<StreamInfo> resolve(String stream, @Nullable String keeper) {
        return calls.order(stream, new MeshRequest.Resolve(Objects.requireNonNullElse(keeper, "")), Reply.Names.class)
                .flatMapIterable(Reply.Names::names)
                .concatMap(this::info);
    }

    @Override
    public Mono<Long> publish(String subject, Payload payload) {
        return publish(subject, payload, Publish.defaults());
    }

    @Override
    public Mono<Long> publish(String subject, Payload payload, Publish options) {
        Objects.requireNonNull(payload);
        Objects.requireNonNull(options);
        Publisher<Long> stored = tracer.send(
                subject,
                trace -> Mono.create(sink -> producer.add(
                        subject, producer.prepare(trace.apply(payload), options), new SinglePut(sink), false)));
        // Mono.from would cancel at the value.
        return stored instanceof Mono<Long> untraced
                ? untraced
                : Flux.from(stored).single();
    }

    @Override
    public Flux<Long> publishAll(String subject, Publisher<Payload> payloads) {
        Flux<Payload> all = Flux.from(payloads);
        return Flux.from(tracer.send(
                subject,
                trace -> Flux.create(sink -> {
                    producer.routeOf(subject);
                    new Pipeline(producer, subject, calls.workers, sink).start(all.map(trace));
                })));
    }

    @Override
    public Batches batches() {
        return new KeptBatches(producer, tracer);
    }

    @Override
    public Mono<StoredMessage> get(String stream, long sequence) {
        return sequence < 1
                ? administration.facts(stream).then(Mono.empty())
                : get(stream, new UseRequest.Get(0, sequence, ">"));
    }

    @Override
    public Mono<StoredMessage> last(String stream, String pattern) {
        Subjects.requirePattern(pattern);
        return get(stream, new UseRequest.Get(0, 0, pattern));
    }

    @Override
    public Flux<StoredMessage> read(String stream, Read options) {
        Flux<StoredMessage> messages = Reading.of(calls, stream, 0, options);
        return options.ends() ? messages : endless.add(messages);
    }

    @Override
    public Flux<Delivery> consume(String stream, Consume options) {
        return join(stream, options, 1, deliveries -> deliveries.get(0));
    }

    @Override
    public Flux<List<Delivery>> consumeBatches(String stream, Consume options, int maxSize) {
        if (maxSize < 1 || maxSize > MAX_BATCH) {
            throw new IllegalArgumentException(
                    "A batch would have " + maxSize + " messages. Make it 1 to " + MAX_BATCH + ".");
        }
        return join(stream, options, maxSize, deliveries -> deliveries);
    }

    @Override
    public Mono<Void> declareConsumer(String stream, Consume options) {
        return administration.declareConsumer(stream, options);
    }

    @Override
    public Mono<Void> removeConsumer(String stream, String consumer) {
        return administration.manageConsumer(
                stream, consumer, (facts, found) -> new ManageRequest.RemoveConsumer(facts.id(), consumer, found.id()));
    }

    @Override
    public Mono<Void> pauseConsumer(String stream, String consumer) {
        return administration.manageConsumer(
                stream, consumer, (facts, found) -> new ManageRequest.PauseConsumer(facts.id(), consumer, true));
    }

    @Override
    public Mono<Void> resumeConsumer(String stream, String consumer) {
        return administration.manageConsumer(
                stream, consumer, (facts, found) -> new ManageRequest.PauseConsumer(facts.id(), consumer, false));
    }

    @Override
    public Mono<Void> resetConsumer(String stream, String consumer, Read from) {
        Start start = Reading.startOf(Consume.named(consumer).read(from).read());
        return administration.manageConsumer(
                stream,
                consumer,
                (facts, found) -> new ManageRequest.ResetConsumer(
                        facts.id(), consumer, start, ThreadLocalRandom.current().nextLong() | 1));
    }

    @Override
    public Mono<Long> redrive(String stream, String consumer, String deadLetters) {
        return administration
                .consumerOf(stream, consumer)
                .then(administration.facts(deadLetters))
                .flatMap(letters -> DeadLetters.redrive(calls, letters, stream, consumer));
    }

    @Override
    public KeyValue keyValue(String bucket) {
        return new Bucket(this, bucket);
    }

    @Override
    public Mono<Long> backup(String stream, Path file) {
        return backUp(stream, file, null);
    }

    @Override
    public Mono<Long> backup(String stream, Path file, Consumer<WeftException> onDamage) {
        return backUp(stream, file, Objects.requireNonNull(onDamage));
    }

    @Override
    public Mono<StreamInfo> restore(Path file, UnaryOperator<StreamSpec> change) {
        return onWorker(() -> Restore.run(calls, file, change)).flatMap(this::info);
    }

    /** A message that is too large for one reply is read. If it has gone by then, another may be the last. */
    private Mono<StoredMessage> get(String stream, UseRequest.Get request) {
        return calls.use(stream, request, Reply.Blocks.class)
                .flatMap(reply -> reply.next() == 0 || reply.blocks().length() > 0
                        ? Mono.justOrEmpty(
                                new Decoder().decode(reply.blocks()).stream().findAny())
                        : Reading.of(
                                        calls,
                                        stream,
                                        0,
                                        Read.fromSequence(reply.next())
                                                .untilEnd()
                                                .onGap(gap -> {}))
                                .next()
                                .filter(found -> found.sequence() == reply.next())
                                .switchIfEmpty(Mono.defer(() -> get(stream, request))));
    }

    private <T> Flux<T> join(String stream, Consume options, int unit, Function<List<Delivery>, T> packer) {
        Objects.requireNonNull(options);
        var latest = new AtomicReference<>(new Reply.Joined(0, 0, 0));
        return endless.add(new Flux<T>() {
                    @Override
                    public void subscribe(CoreSubscriber<? super T> subscriber) {
                        new ConsumerMember<>(
                                        new Verdicts(StreamsClient.this, calls, stream, options, latest),
                                        subscriber,
                                        unit,
                                        packer)
                                .start();
                    }
                })
                .doOnDiscard(Object.class, Lease::onDiscarded);
    }

    private Mono<Long> backUp(String stream, Path file, @Nullable Consumer<WeftException> onDamage) {
        return administration
                .facts(stream)
                .flatMap(facts -> onWorker(() -> new BackupWriter(calls, facts, onDamage).write(file)));
    }

    private <T> Mono<T> onWorker(Supplier<T> work) {
        return Mono.fromFuture(() -> CompletableFuture.supplyAsync(work, calls.workers));
    }
}

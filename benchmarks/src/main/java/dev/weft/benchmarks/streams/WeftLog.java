package dev.weft.benchmarks.streams;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Weft's streams, through the SDK with its defaults. */
final class WeftLog implements Log, AutoCloseable {
    private final Map<String, Weft> clients = new HashMap<>();
    private final Map<Load, SpringConsumers> applications = new EnumMap<>(Load.class);
    private final Random random = new Random(1);
    private final Keeper keeper;
    private final int subjects;
    private final String url;
    private Streams streams;

    /** The URLs are by the names of their brokers. */
    WeftLog(Keeper keeper, Map<String, String> urls, int subjects) {
        this.keeper = keeper;
        this.subjects = subjects;
        urls.forEach((name, each) -> clients.put(name, Weft.connect(each)));
        url = urls.values().iterator().next();
        streams = clients.values().iterator().next().streams();
    }

    @Override
    public void create(Load load) {
        String leader = await(streams.add(spec(load))).broker();
        streams = Objects.requireNonNull(clients.get(leader)).streams();
    }

    @Override
    public void remove(Load load) {
        SpringConsumers application = applications.remove(load);
        if (application != null) {
            application.close();
        }
        streams.remove(spec(load).name()).block();
    }

    @Override
    public void write(Load load, int count, int window) throws Exception {
        var messages = new Messages(load.stream(), subjects);
        KeyValue bucket = streams.keyValue(load.stream());
        Log.inFlight(
                count,
                window,
                number -> {
                    String subject = messages.subject(number);
                    byte[] body = Messages.CONTENT.array(number);
                    Mono<Long> stored = load.isKeyValue()
                            ? bucket.put(subject, body)
                            : streams.publish(subject, Payload.of(body).withHeaders(Messages.HEADERS));
                    return stored.toFuture();
                },
                (sequence, _) -> Objects.requireNonNull(sequence));
    }

    @Override
    public long written(Load load) {
        StreamInfo info = info(load);
        return load.isKeyValue() ? info.lastSequence() : info.messages();
    }

    @Override
    public long read(Load load, int count) throws Exception {
        return switch (load) {
            case CONSUME -> consume(load, Consume.named("bench"), count);
            case BY_KEY -> consume(load, Consume.named("bench").byKey(), count);
            case LISTENER, BINDING -> listen(load, count);
            case REPLAY -> replay(load, count);
            case KV_GET -> getValues(load, count);
            case NEW_CONSUMER -> addConsumers(load, count);
            default -> lookUp(load, count);
        };
    }

    @Override
    public void close() {
        applications.values().forEach(SpringConsumers::close);
        clients.values().forEach(Weft::close);
    }

    private long consume(Load load, Consume options, int count) throws Exception {
        var arrivals = new Arrivals(count);
        long startNs = System.nanoTime();
        Disposable member = streams.consume(load.stream(), options)
                .subscribe(
                        delivery -> {
                            accept(arrivals, delivery.stored());
                            delivery.ack().subscribe(null, arrivals::fail);
                        },
                        arrivals::fail);
        long endNs = awaitConsumed(load, arrivals);
        member.dispose();
        removeConsumers(load);
        return endNs - startNs;
    }

    /** From the first message on, so that the application's start does not count. */
    private long listen(Load load, int count) throws Exception {
        var arrivals = new Arrivals(count);
        SpringConsumers running = applications.get(load);
        if (running == null) {
            applications.put(load, new SpringConsumers(load, url, arrivals));
        } else {
            running.sendTo(arrivals);
            String consumer = info(load).consumers().getFirst().name();
            streams.resetConsumer(load.stream(), consumer, Read.fromStart()).block();
        }
        return awaitConsumed(load, arrivals) - arrivals.firstNs();
    }

    private long awaitConsumed(Load load, Arrivals arrivals) throws Exception {
        arrivals.await(LIMIT_S);
        Log.awaitSettled(() ->
                info(load).consumers().stream().mapToLong(ConsumerInfo::lag).sum());
        return System.nanoTime();
    }

    private void removeConsumers(Load load) {
        for (ConsumerInfo consumer : info(load).consumers()) {
            streams.removeConsumer(load.stream(), consumer.name()).block();
        }
    }

    private long replay(Load load, int count) throws Exception {
        var arrivals = new Arrivals(count);
        long startNs = System.nanoTime();
        streams.read(load.stream(), Read.fromStart().untilEnd())
                .subscribe(stored -> accept(arrivals, stored), arrivals::fail);
        arrivals.await(LIMIT_S);
        return System.nanoTime() - startNs;
    }

    private long getValues(Load load, int count) throws Exception {
        var messages = new Messages(load.stream(), subjects);
        KeyValue bucket = streams.keyValue(load.stream());
        long startNs = System.nanoTime();
        Log.inFlight(
                count,
                load.window,
                number -> bucket.get(messages.subject(number)).toFuture(),
                (entry, number) -> Log.requireValue(number, entry.value()));
        return System.nanoTime() - startNs;
    }

    private long addConsumers(Load load, int count) {
        long startNs = System.nanoTime();
        for (int i = 0; i < count; i++) {
            StoredMessage first = await(streams.consume(load.stream(), Consume.named("c" + i))
                            .take(1)
                            .next())
                    .stored();
            Log.require("A new consumer's first message", 1, first.sequence());
        }
        long tookNs = System.nanoTime() - startNs;
        Log.require("The number of consumers", count, info(load).consumers().size());
        return tookNs;
    }

    /** Each call is for a message that is chosen at random. */
    private long lookUp(Load load, int count) {
        String stream = load.stream();
        long stored = written(load);
        long tookNs = 0;
        for (int i = 0; i < count; i++) {
            long sequence = 1 + random.nextLong(stored);
            String subject = stream + "." + sequence % subjects;
            Mono<StoredMessage> get = streams.get(stream, sequence);
            long timeMs = load == Load.SEEK_BY_TIME ? await(get).time().toEpochMilli() : 0;
            long startNs = System.nanoTime();
            StoredMessage found = await(
                    switch (load) {
                        case SEEK -> first(stream, Read.fromSequence(sequence));
                        case SEEK_BY_TIME -> first(stream, Read.fromTime(Instant.ofEpochMilli(timeMs)));
                        case GET_LAST -> streams.last(stream, subject);
                        default -> get;
                    });
            tookNs += System.nanoTime() - startNs;
            long number = Messages.CONTENT.check(found.message().payload());
            switch (load) {
                case SEEK_BY_TIME ->
                    Log.require("The time", timeMs, found.time().toEpochMilli());
                case GET_LAST -> Log.require("The last", stored - (stored - sequence) % subjects, number);
                default -> Log.require("The sequence number", sequence, found.sequence());
            }
        }
        return tookNs;
    }

    private Mono<StoredMessage> first(String stream, Read from) {
        return streams.read(stream, from).take(1).next();
    }

    private StreamSpec spec(Load load) {
        return load.isKeyValue()
                ? BucketSpec.of(load.stream()).stream()
                : StreamSpec.of(load.stream(), load.stream() + ".*")
                        .withSync(keeper != Keeper.WEFT_NO_SYNC)
                        .withReplicas(keeper.replicas);
    }

    private StreamInfo info(Load load) {
        return await(streams.info(spec(load).name()));
    }

    private static void accept(Arrivals arrivals, StoredMessage stored) {
        arrivals.accept(
                stored.sequence(),
                stored.message().headers().get(Messages.READ_HEADER),
                stored.message().payload());
    }

    private static <T> T await(Mono<T> call) {
        return call.blockOptional(Duration.ofSeconds(LIMIT_S)).orElseThrow();
    }
}

package dev.weft.system.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.KeyValueEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import reactor.core.publisher.Mono;

/**
 * Threads that race to get and compare-and-set a few keys of a bucket with 3 replicas, until the cue. Each call is noted as {@code call KIND
 * KEY START END EXPECTED REVISION VALUE}. Arguments: a number that is not used, then the URLs of each connection.
 */
public final class Contenders {
    private static final List<String> KEYS = List.of("x", "y");
    private static final Duration PATIENT = Duration.ofSeconds(60);
    /** Shorter than an election, so that calls are given up with their outcome unknown. */
    private static final Duration HASTY = Duration.ofMillis(300);

    private final Service service;
    private final AtomicLong values = new AtomicLong();
    private volatile boolean isEnding;

    private Contenders(Service service) {
        this.service = service;
    }

    public static void main(String[] args) {
        Service.run(service -> {
            var contenders = new Contenders(service);
            List<Weft> connections =
                    List.of(args).stream().skip(1).map(Weft::connect).toList();
            var spec = BucketSpec.of("race").withReplicas(3);
            connections.get(0).streams().add(spec.stream()).block();
            List<CompletableFuture<?>> threads = new ArrayList<>();
            for (Weft weft : connections) {
                KeyValue bucket = weft.streams().keyValue(spec.name());
                threads.add(contenders.start(bucket, PATIENT, true));
                threads.add(contenders.start(bucket, HASTY, true));
                threads.add(contenders.start(bucket, HASTY, false));
            }
            service.awaitCue();
            contenders.isEnding = true;
            threads.forEach(CompletableFuture::join);
            for (String key : KEYS) {
                if (contenders
                        .get(connections.get(0).streams().keyValue(spec.name()), key, PATIENT)
                        .isEmpty()) {
                    throw new IllegalStateException("The last get of " + key + " had no answer.");
                }
            }
            connections.forEach(Weft::close);
        });
    }

    private CompletableFuture<?> start(KeyValue bucket, Duration limit, boolean writes) {
        Runnable race = () -> {
            while (!isEnding) {
                var random = ThreadLocalRandom.current();
                String key = KEYS.get(random.nextInt(KEYS.size()));
                get(bucket, key, limit).filter(revision -> writes).ifPresent(seen -> set(bucket, key, seen, limit));
                LockSupport.parkNanos(random.nextInt(20_000_000));
            }
        };
        return CompletableFuture.runAsync(race, task -> new Thread(task).start());
    }

    /** Gives the revision, unless the get fails. */
    private Optional<Long> get(KeyValue bucket, String key, Duration limit) {
        long startNs = System.nanoTime();
        return bucket.get(key)
                .doOnSuccess(entry -> note(
                        "READ",
                        key,
                        startNs,
                        0,
                        entry == null ? 0 : entry.revision(),
                        entry == null ? "-" : entry.text()))
                .map(KeyValueEntry::revision)
                .defaultIfEmpty(0L)
                .timeout(limit)
                .onErrorComplete(Contenders::isOutage)
                .blockOptional();
    }

    private void set(KeyValue bucket, String key, long expected, Duration limit) {
        String value = "v" + values.incrementAndGet();
        long startNs = System.nanoTime();
        bucket.compareAndSet(key, expected, value.getBytes(UTF_8))
                .timeout(limit)
                .doOnNext(revision -> note("SET", key, startNs, expected, revision, value))
                .onErrorResume(Contenders::isOutage, error -> {
                    boolean isRefused =
                            error instanceof WeftException e && e.reason() == WeftException.Reason.WRONG_SEQUENCE;
                    note(isRefused ? "REFUSED" : "UNKNOWN", key, startNs, expected, 0, value);
                    return Mono.empty();
                })
                .block();
    }

    private static boolean isOutage(Throwable error) {
        return error instanceof WeftException || error instanceof TimeoutException;
    }

    private void note(String kind, String key, long startNs, long expected, long revision, String value) {
        service.note("call " + kind + " " + key + " " + startNs + " " + System.nanoTime() + " " + expected + " "
                + revision + " " + value);
        service.count(kind).incrementAndGet();
    }
}

package dev.weft.client.internal.stream;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.KeyValueEntry;
import dev.weft.client.stream.Publish;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.time.Duration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@link KeyValue} as messages of a stream. A deletion is an empty message with a header. */
final class Bucket implements KeyValue {
    private static final String OPERATION = "KV-Operation";
    private static final Payload DELETION = Payload.of(new byte[0]).withHeader(OPERATION, "DEL");
    private static final Payload PURGE = Payload.of(new byte[0]).withHeader(OPERATION, "PURGE");
    private static final Duration MEMORY_OF_A_PURGE = Duration.ofDays(1);

    private final Streams streams;
    private final String name;
    private final String stream;
    private final String prefix;

    Bucket(Streams streams, String name) {
        this.streams = streams;
        this.name = name;
        StreamSpec spec = BucketSpec.of(name).stream();
        stream = spec.name();
        prefix = spec.subjects().get(0).replace(">", "");
    }

    @Override
    public Mono<Long> put(String key, byte[] value) {
        return change(key, Payload.of(value), Publish.defaults());
    }

    @Override
    public Mono<Long> put(String key, byte[] value, Duration ttl) {
        return change(key, Payload.of(value), expiring(ttl));
    }

    @Override
    public Mono<KeyValueEntry> get(String key) {
        return latest(key).filter(entry -> !entry.isDeleted());
    }

    @Override
    public Mono<Long> create(String key, byte[] value) {
        return createAfter(0, key, Payload.of(value), Publish.defaults());
    }

    @Override
    public Mono<Long> create(String key, byte[] value, Duration ttl) {
        return createAfter(0, key, Payload.of(value), expiring(ttl));
    }

    @Override
    public Mono<Long> compareAndSet(String key, long revision, byte[] value) {
        return change(key, Payload.of(value), Publish.defaults().ifLastOfSubject(revision));
    }

    @Override
    public Mono<Long> compareAndSet(String key, long revision, byte[] value, Duration ttl) {
        return change(key, Payload.of(value), expiring(ttl).ifLastOfSubject(revision));
    }

    @Override
    public Mono<Long> delete(String key) {
        return change(key, DELETION, Publish.defaults());
    }

    @Override
    public Mono<Long> delete(String key, long revision) {
        return change(key, DELETION, Publish.defaults().ifLastOfSubject(revision));
    }

    @Override
    public Mono<Long> purge(String key) {
        return change(key, PURGE, expiring(MEMORY_OF_A_PURGE));
    }

    @Override
    public Flux<KeyValueEntry> history(String key) {
        return Flux.defer(
                () -> read(Read.fromStart().filter(subjectOf(key, false)).untilEnd()));
    }

    /** A key that changes meanwhile is read twice. */
    @Override
    public Flux<String> keys(String pattern) {
        return Flux.defer(() -> read(
                        Read.lastPerSubject().filter(subjectOf(pattern, true)).untilEnd()))
                .filter(entry -> !entry.isDeleted())
                .map(KeyValueEntry::key)
                .distinct();
    }

    @Override
    public Flux<KeyValueEntry> watch(String pattern) {
        return Flux.defer(() -> read(Read.lastPerSubject().filter(subjectOf(pattern, true))));
    }

    /** An earlier value would come back when this one goes. */
    private static Publish expiring(Duration ttl) {
        return Publish.defaults().ttl(ttl).replacingHistory();
    }

    /** It fails only for a value that it has seen. */
    private Mono<Long> createAfter(long revision, String key, Payload value, Publish options) {
        return change(key, value, options.ifLastOfSubject(revision))
                .onErrorResume(
                        error -> Calls.is(error, Reason.WRONG_SEQUENCE),
                        error -> latest(key)
                                .flatMap(entry -> entry.isDeleted()
                                        ? Mono.just(entry.revision())
                                        : Mono.<Long>error(new WeftException(
                                                Reason.WRONG_SEQUENCE,
                                                "The key " + Text.quoted(key) + " has a value, of the revision "
                                                        + entry.revision()
                                                        + ". Get that, and set it with its revision.")))
                                .defaultIfEmpty(0L)
                                .flatMap(found -> createAfter(found, key, value, options)));
    }

    private Mono<KeyValueEntry> latest(String key) {
        return Mono.defer(() -> streams.last(stream, subjectOf(key, false)))
                .map(this::entryOf)
                .onErrorMap(this::explained);
    }

    private Mono<Long> change(String key, Payload value, Publish options) {
        return streams.publish(prefix + key, value, options)
                .onErrorMap(this::explained)
                .onErrorMap(
                        error -> Calls.is(error, Reason.WRONG_SEQUENCE),
                        error -> new WeftException(
                                Reason.WRONG_SEQUENCE,
                                "The key " + Text.quoted(key)
                                        + (error.getCause() instanceof Batch.LastSequence last && last.found > 0
                                                ? " has the revision " + last.found
                                                : " has no value")
                                        + ", so it was not changed. Get it, and try again.",
                                error))
                .onErrorMap(
                        error -> Calls.is(error, Reason.FULL),
                        error -> new WeftException(
                                Reason.FULL,
                                "The bucket " + name
                                        + " is full, so the key was not changed. Purge some keys, or raise the limits of the stream "
                                        + stream + ".",
                                error));
    }

    /** Values that have expired are no gap. */
    private Flux<KeyValueEntry> read(Read options) {
        return streams.read(stream, options.onGap(gap -> {
                    if (gap.getCause() instanceof Reading.Damage) {
                        throw gap;
                    }
                }))
                .map(this::entryOf)
                .onErrorMap(this::explained);
    }

    private String subjectOf(String key, boolean isPattern) {
        try {
            Subjects.requirePattern(prefix + key);
            if (!isPattern) {
                Subjects.requireSubject(prefix + key);
            }
            return prefix + key;
        } catch (IllegalArgumentException e) {
            throw new WeftException(Reason.BAD_SUBJECT, e.getMessage());
        }
    }

    private KeyValueEntry entryOf(StoredMessage stored) {
        Message message = stored.message();
        return new KeyValueEntry(
                message.subject()
                        .substring(Math.min(prefix.length(), message.subject().length())),
                message.payload(),
                stored.sequence(),
                stored.time(),
                message.headers().containsKey(OPERATION));
    }

    private Throwable explained(Throwable error) {
        if (Calls.is(error, Reason.NO_STREAM)
                && !String.valueOf(error.getMessage()).contains("--data")) {
            return new WeftException(
                    Reason.NO_STREAM,
                    "There is no bucket " + Text.quoted(name) + ". Check the name, or add it.",
                    error);
        }
        return Calls.is(error, Reason.BAD_SUBJECT)
                ? new WeftException(Reason.BAD_SUBJECT, "A key is the end of a subject. " + error.getMessage(), error)
                : error;
    }
}

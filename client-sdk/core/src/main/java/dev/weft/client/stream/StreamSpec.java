package dev.weft.client.stream;

import dev.weft.fabric.Internal;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamRules;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A stream's settings. A value that cannot work is refused with an {@link IllegalArgumentException}.
 *
 * @param name 1 to 64 ASCII letters, digits, {@code _} and {@code -}
 * @param subjects up to 128 patterns that overlap neither each other nor another stream's. Only a stream that has given way in a conflict has none
 * @param maxAge how long a message is kept, from 100 ms to 100 years; zero for ever
 * @param maxBytes how much is kept, beyond which the oldest messages go; zero for no limit
 * @param replicas 1, or the number of storage brokers
 * @param sync whether an acknowledgement waits for the disk. If not, a power cut can lose the last second
 * @param maxMessages how many are kept, beyond which the oldest go; zero for no limit
 * @param maxPerSubject how many of each subject are kept, beyond which its oldest go; zero for no limit
 * @param retention whether a message also goes once it has been consumed
 * @param refusesWhenFull whether new messages are refused at {@code maxBytes} and {@code maxMessages}, so that those drop nothing
 * @param idWindow for how long a message's {@linkplain Streams#ID id} tells a repeat, from 100 ms to 100 years
 */
public record StreamSpec(
        String name,
        List<String> subjects,
        Duration maxAge,
        long maxBytes,
        int replicas,
        boolean sync,
        long maxMessages,
        long maxPerSubject,
        Retention retention,
        boolean refusesWhenFull,
        Duration idWindow) {
    /** When a message goes, besides at the stream's limits. */
    public enum Retention {
        /** Never. */
        LIMITS,
        /** Once a consumer has acknowledged it. It waits until there is one, and the filters of the consumers may not overlap. */
        WORK_QUEUE,
        /** Once every consumer whose filter matches has acknowledged it. If there is none, it goes at once. */
        INTEREST
    }

    @Internal
    public StreamSpec {
        StreamConfig checked = new StreamConfig(
                name,
                subjects,
                millisOf(maxAge),
                maxBytes,
                replicas,
                sync,
                maxMessages,
                maxPerSubject,
                StreamConfig.Keeping.valueOf(retention.name()),
                refusesWhenFull,
                millisOf(idWindow),
                StreamRules.NONE);
        subjects = checked.subjects();
        maxAge = Duration.ofMillis(checked.maxAgeMs());
        idWindow = Duration.ofMillis(checked.idWindowMs());
    }

    /** With the other settings at their defaults. */
    public StreamSpec(String name, List<String> subjects, Duration maxAge, long maxBytes, int replicas, boolean sync) {
        this(
                name,
                subjects,
                maxAge,
                maxBytes,
                replicas,
                sync,
                0,
                0,
                Retention.LIMITS,
                false,
                Duration.ofMillis(StreamConfig.DEFAULT_ID_WINDOW_MS));
    }

    /** One replica, which syncs, keeps everything, and knows an id for 10 minutes. */
    public static StreamSpec of(String name, String... subjects) {
        if (subjects.length == 0) {
            throw StreamConfig.wrongNumberOfPatterns(0);
        }
        return new StreamSpec(name, List.of(subjects), Duration.ZERO, 0, 1, true);
    }

    @Internal
    public static StreamSpec from(StreamConfig config) {
        return new StreamSpec(
                config.name(),
                config.subjects(),
                Duration.ofMillis(config.maxAgeMs()),
                config.maxBytes(),
                config.replicas(),
                config.sync(),
                config.maxMessages(),
                config.maxPerSubject(),
                Retention.valueOf(config.keeping().name()),
                config.refusesWhenFull(),
                Duration.ofMillis(config.idWindowMs()));
    }

    @Internal
    public StreamConfig config() {
        return new StreamConfig(
                name,
                subjects,
                maxAge.toMillis(),
                maxBytes,
                replicas,
                sync,
                maxMessages,
                maxPerSubject,
                StreamConfig.Keeping.valueOf(retention.name()),
                refusesWhenFull,
                idWindow.toMillis(),
                StreamRules.NONE);
    }

    /** A copy under another name, as in a restore. */
    public StreamSpec withName(String other) {
        return from(config().renamed(other, subjects));
    }

    /** A copy that captures these patterns. */
    public StreamSpec withSubjects(List<String> patterns) {
        return from(config().renamed(name, patterns));
    }

    /** A copy that keeps a message this long, or for ever if that is zero. */
    public StreamSpec withMaxAge(Duration age) {
        return new StreamSpec(
                name,
                subjects,
                age,
                maxBytes,
                replicas,
                sync,
                maxMessages,
                maxPerSubject,
                retention,
                refusesWhenFull,
                idWindow);
    }

    /** A copy that keeps this much, or everything if that is zero. */
    public StreamSpec withMaxBytes(long bytes) {
        return new StreamSpec(
                name,
                subjects,
                maxAge,
                bytes,
                replicas,
                sync,
                maxMessages,
                maxPerSubject,
                retention,
                refusesWhenFull,
                idWindow);
    }

    /** A copy that is kept by 1 broker, or by all 3 or 5 storage brokers. */
    public StreamSpec withReplicas(int count) {
        return new StreamSpec(
                name,
                subjects,
                maxAge,
                maxBytes,
                count,
                sync,
                maxMessages,
                maxPerSubject,
                retention,
                refusesWhenFull,
                idWindow);
    }

    /** A copy whose acknowledgements wait for the disk, or do not. Those of a replicated stream must. */
    public StreamSpec withSync(boolean waitsForDisk) {
        return new StreamSpec(
                name,
                subjects,
                maxAge,
                maxBytes,
                replicas,
                waitsForDisk,
                maxMessages,
                maxPerSubject,
                retention,
                refusesWhenFull,
                idWindow);
    }

    /** A copy that keeps so many messages, or all if that is zero. */
    public StreamSpec withMaxMessages(long count) {
        return new StreamSpec(
                name,
                subjects,
                maxAge,
                maxBytes,
                replicas,
                sync,
                count,
                maxPerSubject,
                retention,
                refusesWhenFull,
                idWindow);
    }

    /** A copy that keeps so many messages of each subject, or all if that is zero. With 1 it keeps the latest state of each. */
    public StreamSpec withMaxPerSubject(long count) {
        return new StreamSpec(
                name,
                subjects,
                maxAge,
                maxBytes,
                replicas,
                sync,
                maxMessages,
                count,
                retention,
                refusesWhenFull,
                idWindow);
    }

    /** A copy whose messages go once they have been consumed, or do not. */
    public StreamSpec withRetention(Retention until) {
        return new StreamSpec(
                name,
                subjects,
                maxAge,
                maxBytes,
                replicas,
                sync,
                maxMessages,
                maxPerSubject,
                until,
                refusesWhenFull,
                idWindow);
    }

    /** A copy that, at its limit of size or count, fails a publish with {@code FULL} rather than drop its oldest messages. */
    public StreamSpec withRefusalWhenFull(boolean refuses) {
        return new StreamSpec(
                name,
                subjects,
                maxAge,
                maxBytes,
                replicas,
                sync,
                maxMessages,
                maxPerSubject,
                retention,
                refuses,
                idWindow);
    }

    /** A copy that knows each message's id for this long. */
    public StreamSpec withIdWindow(Duration time) {
        return new StreamSpec(
                name,
                subjects,
                maxAge,
                maxBytes,
                replicas,
                sync,
                maxMessages,
                maxPerSubject,
                retention,
                refusesWhenFull,
                time);
    }

    /** Whether it captures some subject that matches this one, or this pattern. */
    @Internal
    public boolean overlaps(String pattern) {
        return config().overlaps(pattern);
    }

    /** What is out of range stays so. */
    private static long millisOf(Duration time) {
        return time.isZero() ? 0 : Math.max(1, TimeUnit.MILLISECONDS.convert(time));
    }
}

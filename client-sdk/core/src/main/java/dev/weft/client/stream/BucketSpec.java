package dev.weft.client.stream;

import dev.weft.fabric.Internal;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamSubjects;
import java.time.Duration;

/**
 * The settings of a {@link KeyValue} bucket. A value that cannot work is refused with an {@link IllegalArgumentException}. The bucket {@code B} is the
 * stream {@code KV_B}, and the key {@code K} is its subject {@code $KV.B.K}.
 *
 * @param name 1 to 61 ASCII letters, digits, {@code _} and {@code -}
 * @param history how many values of each key are kept, from 1 to 1,024
 * @param ttl how long a value is kept, from 100 ms to 100 years; zero for ever
 * @param maxBytes beyond which a put fails with {@code FULL}; zero for no limit
 * @param replicas 1, or the number of storage brokers
 */
public record BucketSpec(String name, int history, Duration ttl, long maxBytes, int replicas) {
    /** What the names of buckets' streams begin with. */
    public static final String STREAM_PREFIX = "KV_";

    private static final int MAX_HISTORY = 1024;

    @Internal
    public BucketSpec {
        if (!StreamSubjects.isName(name) || !StreamSubjects.isName(STREAM_PREFIX + name)) {
            throw new IllegalArgumentException("The name " + Text.quoted(name)
                    + " cannot be used. Choose 1 to 61 ASCII letters, digits, _ and -, with no - in front.");
        }
        if (history < 1 || history > MAX_HISTORY) {
            throw new IllegalArgumentException("The history is " + history + ". Make it 1 to " + MAX_HISTORY + ".");
        }
        streamOf(name, history, ttl, maxBytes, replicas);
    }

    /** One replica, which keeps the latest value of each key for ever. */
    public static BucketSpec of(String name) {
        return new BucketSpec(name, 1, Duration.ZERO, 0, 1);
    }

    /** A copy that keeps so many values of each key. */
    public BucketSpec withHistory(int values) {
        return new BucketSpec(name, values, ttl, maxBytes, replicas);
    }

    /** A copy whose values go after this time, or never if it is zero. */
    public BucketSpec withTtl(Duration time) {
        return new BucketSpec(name, history, time, maxBytes, replicas);
    }

    /** A copy that takes this much, or everything if that is zero. */
    public BucketSpec withMaxBytes(long bytes) {
        return new BucketSpec(name, history, ttl, bytes, replicas);
    }

    /** A copy that is kept by 1 broker, or by all 3 or 5 storage brokers. */
    public BucketSpec withReplicas(int count) {
        return new BucketSpec(name, history, ttl, maxBytes, count);
    }

    /** The bucket's stream. {@linkplain Streams#add Adding} that makes the bucket, and it is edited, backed up and removed as any other. */
    public StreamSpec stream() {
        return streamOf(name, history, ttl, maxBytes, replicas);
    }

    private static StreamSpec streamOf(String name, int history, Duration ttl, long maxBytes, int replicas) {
        return StreamSpec.of(STREAM_PREFIX + name, "$KV." + name + ".>")
                .withMaxPerSubject(history)
                .withMaxAge(ttl)
                .withMaxBytes(maxBytes)
                .withRefusalWhenFull(true)
                .withReplicas(replicas);
    }
}

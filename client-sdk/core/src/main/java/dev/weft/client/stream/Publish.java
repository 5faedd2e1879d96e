package dev.weft.client.stream;

import dev.weft.fabric.Internal;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * How to store one message. Begin with {@link #defaults}; each of the other methods returns a changed copy. A value that cannot work is
 * refused with an {@link IllegalArgumentException}. Times are up to 100 years.
 */
public final class Publish {
    private static final Publish DEFAULTS = new Publish(Map.of());

    private final Map<StoreHeaders.Option, Long> options;

    private Publish(Map<StoreHeaders.Option, Long> options) {
        this.options = options;
    }

    /** At once, whatever the stream has, and for as long as that keeps its messages. */
    public static Publish defaults() {
        return DEFAULTS;
    }

    /** Only if this is the last sequence number of the stream, or with zero if it has never had a message. Otherwise the publish fails with {@code WRONG_SEQUENCE}. */
    public Publish ifLastSequence(long sequence) {
        return with(StoreHeaders.Option.EXPECT, requireSequence(sequence));
    }

    /** Likewise, if this is the number of the subject's newest message, or with zero if the stream has none of that subject. */
    public Publish ifLastOfSubject(long sequence) {
        return with(StoreHeaders.Option.EXPECT_SUBJECT, requireSequence(sequence));
    }

    /** The message goes so long after it has entered the stream, and whoever has not read it by then never will. */
    public Publish ttl(Duration time) {
        return with(StoreHeaders.Option.TTL, millisOf(time, 1));
    }

    /** It is stored now, and enters the stream after this time, under a new sequence number. Nobody gets it before. */
    public Publish delay(Duration time) {
        return with(StoreHeaders.Option.DELAY, millisOf(time, 0));
    }

    /** Like {@link #delay}, at this time by the broker's clock. One that has passed means now. */
    public Publish at(Instant time) {
        if (time.isAfter(Instant.now().plusMillis(StreamConfig.LONGEST_MS))) {
            throw new IllegalArgumentException("The time " + time + " is over 100 years ahead. Choose an earlier one.");
        }
        return with(StoreHeaders.Option.AT, time.isBefore(Instant.EPOCH) ? 0 : time.toEpochMilli());
    }

    /** It takes the place of all earlier messages of its subject. The stream must have a limit for each subject. */
    @Internal
    public Publish replacingHistory() {
        return with(StoreHeaders.Option.ROLL_UP, 1);
    }

    @Internal
    public Map<StoreHeaders.Option, Long> options() {
        return options;
    }

    private Publish with(StoreHeaders.Option option, long value) {
        var changed = new EnumMap<StoreHeaders.Option, Long>(StoreHeaders.Option.class);
        changed.putAll(options);
        changed.put(option, value);
        return new Publish(changed);
    }

    private static long requireSequence(long sequence) {
        if (sequence < 0 || sequence > StoreHeaders.MAX_NUMBER) {
            throw new IllegalArgumentException(
                    "The sequence number is " + sequence + ". Give one that a stream has, or zero for none.");
        }
        return sequence;
    }

    private static long millisOf(Duration time, long least) {
        long timeMs = TimeUnit.MILLISECONDS.convert(time);
        if (time.isNegative() || timeMs < least || timeMs > StreamConfig.LONGEST_MS) {
            throw new IllegalArgumentException(
                    "The time " + time + " is out of range. Set it from " + least + " ms to 100 years.");
        }
        return timeMs;
    }
}

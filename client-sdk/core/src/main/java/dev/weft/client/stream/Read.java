package dev.weft.client.stream;

import dev.weft.client.WeftException;
import dev.weft.fabric.Internal;
import dev.weft.protocol.Subjects;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What to read of a stream. Begin with one of the {@code from} methods; each of the others returns a changed copy. A value that
 * cannot work is refused with an {@link IllegalArgumentException}.
 *
 * @param start a sequence number, or a time in ms since 1970, if the origin is that
 * @param gapHandler null if a gap is to be an error
 */
public record Read(
        Origin origin,
        long start,
        String filter,
        boolean ends,
        @Nullable Consumer<WeftException> gapHandler) {
    /** Where a read begins. */
    @Internal
    public enum Origin {
        /** At the oldest message that is kept. */
        START,
        /** At a sequence number. */
        SEQUENCE,
        /** At a time. */
        TIME,
        /** After the newest message. */
        NOW,
        /** With the newest message of each subject. */
        LAST_PER_SUBJECT
    }

    @Internal
    public Read {
        Subjects.requirePattern(filter);
        if (origin == Origin.SEQUENCE && start < 1) {
            throw new IllegalArgumentException("The sequence number is " + start + ". They count from 1.");
        }
    }

    @Internal
    @Override
    public Origin origin() {
        return origin;
    }

    @Internal
    @Override
    public long start() {
        return start;
    }

    @Internal
    @Override
    public @Nullable Consumer<WeftException> gapHandler() {
        return gapHandler;
    }

    /** From the oldest message that is kept. */
    public static Read fromStart() {
        return new Read(Origin.START, 0, ">", false, null);
    }

    /** From this message on. If it is no longer kept, that is a gap. */
    public static Read fromSequence(long sequence) {
        return new Read(Origin.SEQUENCE, sequence, ">", false, null);
    }

    /** From the first message that is kept, and was stored at this time or later. A time to come means now. */
    public static Read fromTime(Instant time) {
        return new Read(Origin.TIME, time.toEpochMilli(), ">", false, null);
    }

    /** What is stored after the stream has heard of the read. */
    public static Read fromNow() {
        return new Read(Origin.NOW, 0, ">", false, null);
    }

    /** The newest message of each subject, in the order of the stream, and then each new one. With an end, it ends when it has caught up. Like any read, it passes over a message that is deleted after it has begun. */
    public static Read lastPerSubject() {
        return new Read(Origin.LAST_PER_SUBJECT, 0, ">", false, null);
    }

    /** Only the messages whose subjects match. */
    public Read filter(String pattern) {
        return new Read(origin, start, pattern, ends, gapHandler);
    }

    /** Completes at what is the stream's end when the read begins. */
    public Read untilEnd() {
        return new Read(origin, start, filter, true, gapHandler);
    }

    /** Carries on where messages were removed before they were read, or are damaged, and tells the handler at that place. */
    public Read onGap(Consumer<WeftException> handler) {
        return new Read(origin, start, filter, ends, Objects.requireNonNull(handler));
    }
}

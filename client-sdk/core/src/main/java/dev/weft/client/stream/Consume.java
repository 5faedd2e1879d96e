package dev.weft.client.stream;

import dev.weft.fabric.Internal;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamSubjects;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to take part in a durable consumer. Begin with {@link #named}; each of the other methods returns a changed copy. A value that
 * cannot work is refused with an {@link IllegalArgumentException}. Times are from 1 ms to a day.
 *
 * @param read where a new consumer begins, its filter, which all members must share, and what a gap does
 * @param ackWait from when the subscriber gets a message until that is delivered again, if it has had no answer
 * @param firstBackoff how long a message waits after its first failure. Each further one doubles that, up to the longest
 * @param deadLetter null if messages are tried for ever
 * @param isByKey see {@link #byKey}
 */
public record Consume(
        String name,
        Read read,
        Duration ackWait,
        Duration firstBackoff,
        Duration longestBackoff,
        @Nullable String deadLetter,
        int maxAttempts,
        boolean isByKey) {
    @Internal
    public Consume {
        StreamSubjects.requireName(name);
        for (Duration time : new Duration[] {ackWait, firstBackoff, longestBackoff}) {
            if (time.compareTo(Duration.ofMillis(1)) < 0 || time.compareTo(Duration.ofDays(1)) > 0) {
                throw new IllegalArgumentException("The time " + time + " is out of range. Set it from 1 ms to a day.");
            }
        }
        if (deadLetter != null) {
            Subjects.requireSubject(deadLetter);
        }
        if (maxAttempts < 1 || read.ends()) {
            throw new IllegalArgumentException("A consumer tries each message once at least, and has no end.");
        }
        if (read.origin() == Read.Origin.LAST_PER_SUBJECT) {
            throw new IllegalArgumentException(
                    "A consumer cannot begin with the last message of each subject. Read those instead.");
        }
    }

    /** From the stream's start. It waits 30 s for an answer, and backs off from a second to a minute. */
    public static Consume named(String name) {
        return new Consume(
                name,
                Read.fromStart(),
                Duration.ofSeconds(30),
                Duration.ofSeconds(1),
                Duration.ofMinutes(1),
                null,
                Integer.MAX_VALUE,
                false);
    }

    /** Sets where a new consumer begins, its filter and what a gap does. The read must have no end. */
    public Consume read(Read options) {
        return new Consume(name, options, ackWait, firstBackoff, longestBackoff, deadLetter, maxAttempts, isByKey);
    }

    /** Sets how long a message may go without an answer before it is delivered again. */
    public Consume ackWait(Duration time) {
        return new Consume(name, read, time, firstBackoff, longestBackoff, deadLetter, maxAttempts, isByKey);
    }

    /** Sets how long a message waits after its first failure, and at most after later ones. */
    public Consume backoff(Duration first, Duration longest) {
        return new Consume(name, read, ackWait, first, longest, deadLetter, maxAttempts, isByKey);
    }

    /**
     * Gives a message up after so many attempts, and publishes it to this subject, with the headers {@code weft-origin}, {@code weft-cause} and {@code weft-attempts}. A
     * stream must capture the subject; until one does, giving up fails and the message stays.
     */
    public Consume deadLetter(String subject, int attempts) {
        return new Consume(name, read, ackWait, firstBackoff, longestBackoff, subject, attempts, isByKey);
    }

    /**
     * Keeps the messages of each key in order, whichever members and threads get them: one goes out only when the one before it is acknowledged. The
     * key is what {@link dev.weft.client.Payload#withKey} sets, or else the subject. A key whose message is slow or fails delays no other.
     * Once a member has asked for this, it holds for the whole consumer.
     */
    public Consume byKey() {
        return new Consume(name, read, ackWait, firstBackoff, longestBackoff, deadLetter, maxAttempts, true);
    }
}

package dev.weft.harness.bench;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.agrona.concurrent.NanoClock;

/**
 * The payloads of a one-way run: an untimed lead-in, then a timed part. A stamp is the message's number, under two bits
 * that mark the ends of the timed part. Take either each payload as a new array, or each stamp.
 */
public final class NumberedStream implements Iterator<byte[]> {
    static final long START = 1L << 62;
    static final long END = 1L << 61;
    static final long NUMBER = END - 1;

    private static final int BYTES_PER_CLOCK_READ = 32 * 1024;

    private final Content content;
    private final int messagesPerClockRead;
    private final long durationNs;
    private final NanoClock clock;
    private long deadlineNs;
    private long nextMark = START;
    private int untilClockRead;
    private long count;
    private boolean ended;

    NumberedStream(Content content, long leadInNs, long durationNs, NanoClock clock) {
        this.content = content;
        this.messagesPerClockRead = Math.max(1, BYTES_PER_CLOCK_READ / content.size());
        this.durationNs = durationNs;
        this.clock = clock;
        this.deadlineNs = clock.nanoTime() + leadInNs;
    }

    public Content content() {
        return content;
    }

    long count() {
        return count;
    }

    @Override
    public boolean hasNext() {
        return !ended;
    }

    @Override
    public byte[] next() {
        return content.array(nextStamp());
    }

    public long nextStamp() {
        if (ended) {
            throw new NoSuchElementException();
        }
        long mark = --untilClockRead > 0 ? 0 : markIfDue();
        return count++ | mark;
    }

    private long markIfDue() {
        untilClockRead = messagesPerClockRead;
        long nowNs = clock.nanoTime();
        if (nowNs - deadlineNs < 0) {
            return 0;
        }
        long mark = nextMark;
        ended = mark == END;
        nextMark = END;
        deadlineNs = nowNs + durationNs;
        return mark;
    }
}

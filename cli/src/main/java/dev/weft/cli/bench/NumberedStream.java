package dev.weft.cli.bench;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.agrona.concurrent.NanoClock;

/**
 * The payloads of a one-way run: an untimed lead-in that fills the buffers on the way, then a timed part.
 *
 * <p>Each payload is a new array. It begins with a stamp: its number, shifted left over two bits that mark the two ends
 * of the timed part.
 */
final class NumberedStream implements Iterator<byte[]> {
    static final int MIN_SIZE = Long.BYTES;
    static final int MARK_BITS = 2;
    static final long START = 1;
    static final long END = 2;

    private static final VarHandle STAMP = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int BYTES_PER_CLOCK_READ = 32 * 1024;

    private final int size;
    private final int messagesPerClockRead;
    private final long durationNs;
    private final NanoClock clock;
    private long deadlineNs;
    private long nextMark = START;
    private int untilClockRead;
    private long count;
    private boolean ended;

    NumberedStream(int size, Duration leadIn, Duration duration, NanoClock clock) {
        this.size = size;
        this.messagesPerClockRead = Math.max(1, BYTES_PER_CLOCK_READ / size);
        this.durationNs = duration.toNanos();
        this.clock = clock;
        this.deadlineNs = clock.nanoTime() + leadIn.toNanos();
    }

    static long stampOf(byte[] payload) {
        return (long) STAMP.get(payload, 0);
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
        if (ended) {
            throw new NoSuchElementException();
        }
        long mark = --untilClockRead > 0 ? 0 : markIfDue();
        byte[] payload = new byte[size];
        STAMP.set(payload, 0, (count++ << MARK_BITS) | mark);
        return payload;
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

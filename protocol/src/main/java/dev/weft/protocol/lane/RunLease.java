package dev.weft.protocol.lane;

import dev.weft.protocol.Wire;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Lets one thread add messages to a {@link RingWriter}'s open record without the lock that guards the writer. Taking
 * that lock twice would be half of a small message's cost.
 *
 * <p>All that the thread has done is in one word, so whoever has the lock can {@linkplain RingWriter#recall recall} the
 * lease at any moment, in mid-claim too. The methods here then refuse, and the thread goes on under the lock.
 */
public final class RunLease {
    private static final AtomicLongFieldUpdater<RunLease> WORD =
            AtomicLongFieldUpdater.newUpdater(RunLease.class, "word");

    // The word is zero without a lease. From its low end it has three counts of 16 bits, and then LENT.
    private static final int FIELD = 0xFFFF;
    private static final int MESSAGES_SHIFT = 16;
    private static final int CLAIM_SHIFT = 32;
    private static final long LENT = 1L << 48;

    private volatile long word;

    // For the thread that has the lease.
    private final UnsafeBuffer memory = new UnsafeBuffer(new byte[0]);
    private int start;
    private int envelopeCost;
    private int costLeft = -1;
    private long expected;

    /** Points the buffer at the place for a payload, and returns whether there is one. */
    public boolean claim(int length, UnsafeBuffer buffer) {
        if (length > costLeft - envelopeCost) {
            return false;
        }
        int at = start + bytes(expected);
        long claimed = expected
                + Wire.PAYLOAD_PREFIX_LENGTH
                + length
                + (1L << MESSAGES_SHIFT)
                + ((length + 1L) << CLAIM_SHIFT);
        if (!advance(claimed)) {
            return false;
        }
        costLeft -= envelopeCost + length;
        memory.putShort(at, (short) length, ByteOrder.LITTLE_ENDIAN);
        buffer.wrap(memory, at + Wire.PAYLOAD_PREFIX_LENGTH, length);
        return true;
    }

    /** Leaves the claimed message in the open record. Returns false if the claim is now the writer's, or was never this lease's. */
    public boolean keep() {
        return claimLength(expected) >= 0 && advance(expected & ~((long) FIELD << CLAIM_SHIFT));
    }

    /** Only on the thread that gets the lease. Each message takes its length and its envelope's cost from the cost. */
    void begin(AtomicBuffer ring, int offset, int costOfEnvelope, int cost) {
        memory.wrap(ring);
        start = offset;
        envelopeCost = costOfEnvelope;
        costLeft = cost;
        expected = LENT;
        word = LENT;
    }

    /** Returns the word, for the methods below. */
    long end() {
        return WORD.getAndSet(this, 0);
    }

    /** With their prefixes, and the claimed one. */
    static int bytes(long word) {
        return (int) word & FIELD;
    }

    /** With the claimed one. */
    static int messages(long word) {
        return (int) (word >>> MESSAGES_SHIFT) & FIELD;
    }

    /** The length of the payload that is being written, or -1. */
    static int claimLength(long word) {
        return ((int) (word >>> CLAIM_SHIFT) & FIELD) - 1;
    }

    private boolean advance(long next) {
        boolean isLent = WORD.compareAndSet(this, expected, next);
        expected = isLent ? next : 0;
        costLeft = isLent ? costLeft : -1;
        return isLent;
    }
}

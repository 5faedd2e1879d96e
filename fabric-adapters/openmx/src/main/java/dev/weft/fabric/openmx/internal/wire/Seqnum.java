package dev.weft.fabric.openmx.internal.wire;

/** Arithmetic on sequence numbers: two session bits above a 14-bit counter that wraps without carrying. */
public final class Seqnum {
    /** How many values the counter has. */
    public static final int RANGE = 1 << 14;

    /** What a new partner expects to receive first. */
    public static final int FIRST = 1;

    private static final int COUNTER = RANGE - 1;
    private static final int SESSION_BITS = 0xFFFF & ~COUNTER;

    private Seqnum() {}

    public static int plus(int seqnum, long steps) {
        return (seqnum & SESSION_BITS) | (int) ((seqnum + steps) & COUNTER);
    }

    /** How many steps forward lead from one to the other. */
    public static int distance(int from, int to) {
        return (to - from) & COUNTER;
    }

    public static boolean sameSession(int one, int other) {
        return ((one ^ other) & SESSION_BITS) == 0;
    }

    /** The same counter under the next session bits. */
    public static int nextSession(int seqnum) {
        return (seqnum + RANGE) & 0xFFFF;
    }
}

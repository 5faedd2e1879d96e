package dev.weft.broker.internal.publisher;

import dev.weft.protocol.MemoryPool;

/** Numbers of one publisher's messages in the order in which they came, each under a key, for as long as they could come again. */
final class NumberLog {
    /** A ring of up to this length is not paid for. */
    private static final int FREE_LENGTH = 64;

    /** One of up to this length is kept when it is empty, so that steady traffic allocates nothing. */
    private static final int KEPT_LENGTH = 16 * 1024;

    private final MemoryPool pool;

    /** A key and a number for each entry, in a ring. */
    private long[] ring = new long[8];

    private int head;
    private int size;
    private long forgottenUpTo;

    @FunctionalInterface
    interface Visitor {
        void visit(long key, long number);
    }

    NumberLog(MemoryPool pool) {
        this.pool = pool;
    }

    /** The highest number that had to go for lack of room. */
    long forgottenUpTo() {
        return forgottenUpTo;
    }

    void add(long key, long number) {
        if (2 * size == ring.length
                && (ring.length < FREE_LENGTH || pool.tryTake(bytesOf(2 * ring.length) - bytesOf(ring.length)))) {
            moveTo(2 * ring.length);
        } else if (2 * size == ring.length) {
            forgottenUpTo = Math.max(forgottenUpTo, ring[head + 1]);
            removeFirst();
        }
        int at = indexOf(size++);
        ring[at] = key;
        ring[at + 1] = number;
    }

    /** For a log in which only the highest number of each key matters. */
    void raise(long key, long number) {
        if (size > 0 && ring[indexOf(size - 1)] == key) {
            ring[indexOf(size - 1) + 1] = number;
        } else {
            add(key, number);
        }
    }

    void forgetBelow(long floor) {
        while (size > 0 && ring[head + 1] < floor) {
            removeFirst();
        }
        if (ring.length > KEPT_LENGTH && size < ring.length / 16) {
            shrink();
        }
    }

    /** Gives back the memory that it does not need now. */
    void shrink() {
        int length = Math.max(8, Integer.highestOneBit(4 * size));
        if (length < ring.length) {
            pool.give(bytesOf(ring.length) - bytesOf(length));
            moveTo(length);
        }
    }

    void clear() {
        size = 0;
        shrink();
    }

    void forEach(Visitor visitor) {
        for (int i = 0; i < size; i++) {
            visitor.visit(ring[indexOf(i)], ring[indexOf(i) + 1]);
        }
    }

    private void removeFirst() {
        head = indexOf(1);
        size--;
    }

    private int indexOf(int entry) {
        return (head + 2 * entry) & (ring.length - 1);
    }

    private void moveTo(int length) {
        var other = new long[length];
        for (int i = 0; i < size; i++) {
            System.arraycopy(ring, indexOf(i), other, 2 * i, 2);
        }
        ring = other;
        head = 0;
    }

    private static long bytesOf(int length) {
        return length <= FREE_LENGTH ? 0 : (long) Long.BYTES * length;
    }
}

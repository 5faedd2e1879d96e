package dev.weft.broker.internal;

/** Numbers of one publisher's messages in the order in which they came, each under a key, for as long as they could come again. */
final class NumberLog {
    /** Far more than are unconfirmed while all is well. */
    private static final int MAX_ENTRIES = 256 * 1024;

    private static final int KEPT_CAPACITY = 16 * 1024;

    /** A key and a number for each entry, in a ring. */
    private long[] ring = new long[8];

    private int head;
    private int size;
    private long forgottenUpTo;

    @FunctionalInterface
    interface Visitor {
        void visit(long key, long number);
    }

    /** The highest number that had to go for lack of room. */
    long forgottenUpTo() {
        return forgottenUpTo;
    }

    void add(long key, long number) {
        if (size == MAX_ENTRIES) {
            forgottenUpTo = Math.max(forgottenUpTo, ring[head + 1]);
            removeFirst();
        } else if (2 * size == ring.length) {
            var larger = new long[2 * ring.length];
            System.arraycopy(ring, head, larger, 0, ring.length - head);
            System.arraycopy(ring, 0, larger, ring.length - head, head);
            ring = larger;
            head = 0;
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
        if (size == 0 && ring.length > KEPT_CAPACITY) {
            ring = new long[KEPT_CAPACITY];
            head = 0;
        }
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
}

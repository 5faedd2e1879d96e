package dev.weft.nats.connection;

import dev.weft.protocol.MemoryPool;
import java.util.ArrayDeque;
import org.agrona.AsciiEncoding;

/** Bytes that wait. An empty one has no array, so an idle connection costs none, and the pool pays for one that is larger than usual. */
final class ByteQueue {
    static final int USUAL = 256 * 1024;

    private static final int LEFTOVER = 8 * 1024;
    private static final byte[] NONE = {};

    byte[] array = NONE;
    int start;
    int end;

    private final Spares spares;
    private final MemoryPool memory;

    /** Arrays of the usual size. */
    static final class Spares {
        private static final int MOST = 16;

        private final ArrayDeque<byte[]> arrays = new ArrayDeque<>();
    }

    ByteQueue(Spares spares, MemoryPool memory) {
        this.spares = spares;
        this.memory = memory;
    }

    int size() {
        return end - start;
    }

    boolean isLarge() {
        return array.length > USUAL;
    }

    /** Makes room behind the end. A large array is not moved for a little, which could be done over and over. */
    void ensure(int more) {
        int needed = size() + more;
        if (array.length - end >= more) {
            return;
        } else if (needed <= array.length && (!isLarge() || start >= size())) {
            compact();
        } else {
            moveTo(obtain(needed <= USUAL ? USUAL : needed + size()));
        }
    }

    /** Makes room for so much in all, unless the pool cannot pay for that now. */
    boolean tryReserve(int total) {
        if (total > Math.max(USUAL, array.length)) {
            if (memory.used() > cost(array) && memory.used() + total > memory.limit()) {
                return false;
            }
            moveTo(obtain(total));
        } else if (array.length < USUAL) {
            moveTo(obtain(USUAL));
        } else if (array.length - start < total) {
            compact();
        }
        return true;
    }

    void put(byte[] bytes) {
        ensure(bytes.length);
        append(bytes, 0, bytes.length);
    }

    /** Needs room, as the next two do. */
    void append(byte[] bytes, int offset, int length) {
        System.arraycopy(bytes, offset, array, end, length);
        end += length;
    }

    void append(char ascii) {
        array[end++] = (byte) ascii;
    }

    void appendNumber(int number) {
        int digits = AsciiEncoding.digitCount(number);
        for (int at = end + digits - 1, left = number; at >= end; at--, left /= 10) {
            array[at] = (byte) ('0' + left % 10);
        }
        end += digits;
    }

    /** Gives its array back if little is left in it. */
    void rest() {
        if (size() <= LEFTOVER && array.length > size()) {
            moveTo(size() == 0 ? NONE : new byte[size()]);
        }
    }

    void clear() {
        start = end;
        moveTo(NONE);
    }

    private byte[] obtain(int capacity) {
        return capacity > USUAL || spares.arrays.isEmpty() ? new byte[capacity] : spares.arrays.removeLast();
    }

    private void compact() {
        System.arraycopy(array, start, array, 0, size());
        end = size();
        start = 0;
    }

    private void moveTo(byte[] other) {
        byte[] former = array;
        System.arraycopy(former, start, other, 0, size());
        array = other;
        end = size();
        start = 0;
        memory.take(cost(other) - cost(former));
        if (former.length == USUAL && spares.arrays.size() < Spares.MOST) {
            spares.arrays.add(former);
        }
    }

    private static long cost(byte[] bytes) {
        return bytes.length > USUAL ? bytes.length : 0;
    }
}

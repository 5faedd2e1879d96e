package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Rendezvous;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The messages for one partner that are not yet acknowledged, numbered from zero. Each lies in one piece in a ring of
 * bytes off the heap, from where the kernel reads it. The ring grows with use, since most partners in a large mesh are sent little.
 */
final class SendQueue {
    private static final int MAX_MESSAGES = 1024;
    private static final byte EAGER = 0;
    private static final int MAX_BYTES = 1024 * 1024;

    private static final int FIRST_BYTES = 4096;
    private static final int FIRST_MESSAGES = 16;

    private final UnsafeBuffer bytes = new UnsafeBuffer(ByteBuffer.allocateDirect(FIRST_BYTES));
    private final Runnable flush;
    private long[] positions = new long[FIRST_MESSAGES];
    private int[] lengths = new int[FIRST_MESSAGES];
    private long[] matches = new long[FIRST_MESSAGES];
    private byte[] types = new byte[FIRST_MESSAGES];
    private long head;
    private long tail;
    private long writePosition;
    private int spare;

    /** The action sends the frames that still point into the ring. */
    SendQueue(Runnable flush) {
        this.flush = flush;
    }

    /** The oldest message. */
    long head() {
        return head;
    }

    /** One past the newest message. */
    long tail() {
        return tail;
    }

    boolean hasRoom(int messages, int maxLength) {
        return tail - head + messages <= MAX_MESSAGES && needed(messages, maxLength) <= MAX_BYTES;
    }

    /** Adds an empty message that may grow to the given length. */
    void begin(long match, int maxLength) {
        if (tail - head == positions.length) {
            growSlots();
        }
        if (needed(1, maxLength) > bytes.capacity() && bytes.capacity() < MAX_BYTES) {
            growRing(maxLength);
        }
        int untilEnd = bytes.capacity() - offsetOf(writePosition);
        if (head == tail) {
            // A light load then stays on the same few cache lines.
            writePosition = 0;
        } else if (untilEnd < maxLength) {
            writePosition += untilEnd;
        }
        int slot = slot(tail++);
        positions[slot] = writePosition;
        lengths[slot] = 0;
        matches[slot] = match;
        types[slot] = EAGER;
        spare = maxLength;
    }

    /** Adds a rndv or a notify. */
    void addRendezvous(int type, long match, long messageLength, int region) {
        begin(match, Rendezvous.LENGTH);
        types[slot(tail - 1)] = (byte) type;
        Rendezvous.write(bytes, offsetOf(writePosition), messageLength, region);
        grow(Rendezvous.LENGTH);
    }

    /** By how much the newest message may still grow. */
    int spare() {
        return spare;
    }

    void append(DirectBuffer source, int offset, int length) {
        bytes.putBytes(offsetOf(writePosition), source, offset, length);
        grow(length);
    }

    void removeHead() {
        head++;
    }

    void clear() {
        head = 0;
        tail = 0;
    }

    UnsafeBuffer bytes() {
        return bytes;
    }

    int offset(long message) {
        return offsetOf(positions[slot(message)]);
    }

    int length(long message) {
        return lengths[slot(message)];
    }

    long match(long message) {
        return matches[slot(message)];
    }

    /** The packet type that carries it. */
    int type(long message) {
        int type = types[slot(message)];
        return type == EAGER ? MessagePacket.typeFor(length(message)) : type;
    }

    private void grow(int length) {
        lengths[slot(tail - 1)] += length;
        writePosition += length;
        spare -= length;
    }

    private long needed(int messages, int maxLength) {
        long used = head == tail ? 0 : writePosition - positions[slot(head)];
        // One length more, for what is skipped at the end of the ring.
        return used + (messages + 1L) * maxLength;
    }

    /** A message keeps its position, and stays in one piece, since the new size is a multiple of the old. */
    private void growRing(int maxLength) {
        flush.run();
        int size = Math.min(MAX_BYTES, BitUtil.findNextPositivePowerOfTwo((int) needed(1, maxLength)));
        ByteBuffer larger = ByteBuffer.allocateDirect(size);
        for (long message = head; message < tail; message++) {
            bytes.getBytes(offset(message), larger, (int) positions[slot(message)] & (size - 1), length(message));
        }
        bytes.wrap(larger);
    }

    /** Each half of a doubled array repeats the old one, so every message is at its new slot too. */
    private void growSlots() {
        int size = positions.length;
        positions = repeated(Arrays.copyOf(positions, 2 * size), size);
        lengths = repeated(Arrays.copyOf(lengths, 2 * size), size);
        matches = repeated(Arrays.copyOf(matches, 2 * size), size);
        types = repeated(Arrays.copyOf(types, 2 * size), size);
    }

    private static <T> T repeated(T array, int half) {
        System.arraycopy(array, 0, array, half, half);
        return array;
    }

    private int slot(long message) {
        return (int) message & (positions.length - 1);
    }

    private int offsetOf(long position) {
        return (int) position & (bytes.capacity() - 1);
    }
}

package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Rendezvous;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The messages for one partner that are not yet acknowledged, numbered from zero. Each lies in one piece in a ring of
 * bytes off the heap, from where the kernel reads it.
 */
final class SendQueue {
    private static final int MAX_MESSAGES = 1024;
    private static final byte EAGER = 0;
    private static final int MAX_BYTES = 1024 * 1024;

    private final UnsafeBuffer bytes = new UnsafeBuffer(ByteBuffer.allocateDirect(MAX_BYTES));
    private final long[] positions = new long[MAX_MESSAGES];
    private final int[] lengths = new int[MAX_MESSAGES];
    private final long[] matches = new long[MAX_MESSAGES];
    private final byte[] types = new byte[MAX_MESSAGES];
    private long head;
    private long tail;
    private long writePosition;
    private int spare;

    private static int slot(long message) {
        return (int) message & (MAX_MESSAGES - 1);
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
        long used = head == tail ? 0 : writePosition - positions[slot(head)];
        // One length more, for what is skipped at the end of the ring.
        return tail - head + messages <= MAX_MESSAGES && used + (messages + 1L) * maxLength <= MAX_BYTES;
    }

    /** Adds an empty message that may grow to the given length. */
    void begin(long match, int maxLength) {
        int untilEnd = MAX_BYTES - offsetOf(writePosition);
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

    private static int offsetOf(long position) {
        return (int) position & (MAX_BYTES - 1);
    }
}

package dev.weft.fabric.libfabric;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import org.agrona.concurrent.UnsafeBuffer;

/**
 * What every message through the provider begins with. All but a {@link #CREDIT} stand for one batch, which is a header followed by
 * frames, each after its length in two bytes. A batch has the same place in the sender's ring and in the receiver's.
 *
 * <pre>
 *  0  the receiver's id for the link
 *  4  how many batches the sender has consumed
 *  8  the batch's offset in the ring (24 bits), and its number (8 bits)
 * 12  the batch's length with this header (24 bits), and the kind (8 bits)
 * </pre>
 */
final class Header {
    static final int BYTES = 16;
    static final int FRAME_PREFIX_BYTES = Short.BYTES;

    /** No batch. */
    static final int CREDIT = 1;
    /** The frames are in this message. */
    static final int FRAMES = 2;
    /** The receiver is to read the frames from the sender's ring. */
    static final int FETCH = 3;
    /** The last batch, which has no frames. */
    static final int END = 4;

    private static final int LOW_BITS = 24;
    private static final int LOW_MASK = (1 << LOW_BITS) - 1;

    private Header() {}

    static void putLink(UnsafeBuffer buffer, int at, int linkId, int consumed) {
        buffer.putInt(at, linkId, LITTLE_ENDIAN);
        buffer.putInt(at + 4, consumed, LITTLE_ENDIAN);
    }

    static void putBatch(UnsafeBuffer ring, int offset, int kind, int number, int length) {
        ring.putInt(offset + 8, number << LOW_BITS | offset, LITTLE_ENDIAN);
        ring.putInt(offset + 12, kind << LOW_BITS | length, LITTLE_ENDIAN);
    }

    static int linkId(UnsafeBuffer buffer, int at) {
        return buffer.getInt(at, LITTLE_ENDIAN);
    }

    static int consumed(UnsafeBuffer buffer, int at) {
        return buffer.getInt(at + 4, LITTLE_ENDIAN);
    }

    static int offset(UnsafeBuffer buffer, int at) {
        return buffer.getInt(at + 8, LITTLE_ENDIAN) & LOW_MASK;
    }

    /** How far the batch comes after the one with this number, from 0 to 255. */
    static int distance(UnsafeBuffer buffer, int at, int number) {
        return ((buffer.getInt(at + 8, LITTLE_ENDIAN) >>> LOW_BITS) - number) & 0xFF;
    }

    static int length(UnsafeBuffer buffer, int at) {
        return buffer.getInt(at + 12, LITTLE_ENDIAN) & LOW_MASK;
    }

    static int kind(UnsafeBuffer buffer, int at) {
        return buffer.getInt(at + 12, LITTLE_ENDIAN) >>> LOW_BITS;
    }
}

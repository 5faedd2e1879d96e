package dev.weft.fabric.openmx.internal.wire;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.concurrent.UnsafeBuffer;

/**
 * What every frame starts with: destination (0), source (6), EtherType (12), peer index (14) and type (16). A view is
 * good until it is pointed elsewhere. Read a received frame's fields only once {@link #isWellFormed} has said yes.
 */
public class Packet {
    public static final int ETHER_TYPE = 0x86DF;

    /** Shorter frames are padded to this length. No header is longer. */
    public static final int MIN_FRAME_LENGTH = 60;

    /** The peer index of a sender that does not know its own. */
    public static final int UNKNOWN_INDEX = 0xFFFF;

    public static final int RAW = 1;
    public static final int HOST_QUERY = 3;
    public static final int HOST_REPLY = 4;
    public static final int TRUC = 35;
    public static final int CONNECT = 36;
    public static final int TINY = 37;
    public static final int SMALL = 38;
    public static final int MEDIUM = 39;
    public static final int RNDV = 40;
    public static final int PULL_REQUEST = 41;
    public static final int PULL_REPLY = 42;
    public static final int NOTIFY = 43;
    public static final int NACK_LIB = 44;
    public static final int NACK_MCP = 45;

    /** "Weft" in ASCII. It stands before what Weft adds in bytes that real nodes ignore. */
    static final int WEFT_MARK = 0x57656674;

    private static final int DESTINATION = 0;
    private static final int SOURCE = 6;
    private static final int PROTOCOL = 12;
    private static final int PEER_INDEX = 14;
    private static final int TYPE = 16;
    private static final int CLEARED_LENGTH = 64;
    private static final UnsafeBuffer NOTHING = new UnsafeBuffer(new byte[0]);

    private UnsafeBuffer buffer = NOTHING;
    private int offset;
    private int frameLength;

    public final void wrap(UnsafeBuffer buffer, int offset, int frameLength) {
        // Storing a reference costs a collector barrier, and the buffer is nearly always the same one.
        if (!isViewOf(buffer)) {
            this.buffer = buffer;
        }
        this.offset = offset;
        this.frameLength = frameLength;
    }

    /** Looks at the same frame as another view. */
    public final void wrap(Packet other) {
        wrap(other.buffer, other.offset, other.frameLength);
    }

    /** Starts a frame at the beginning of a buffer of at least 64 bytes, with every other header field zero. */
    public final void begin(UnsafeBuffer target, long destination, long source, int peerIndex, int type) {
        wrap(target, 0, target.capacity());
        for (int at = TYPE; at < CLEARED_LENGTH; at += Long.BYTES) {
            target.putLong(at, 0);
        }
        put64(DESTINATION, destination << 16);
        put64(SOURCE, source << 16);
        put16(PROTOCOL, ETHER_TYPE);
        put16(PEER_INDEX, peerIndex);
        put8(TYPE, type);
    }

    /** Whether every field of this view, and all that its lengths promise, lies inside the frame and within limits. */
    public boolean isWellFormed() {
        return frameLength > TYPE && get16(PROTOCOL) == ETHER_TYPE;
    }

    /** Where the fields and the payload of this view end, and padding begins. */
    public int length() {
        return TYPE + 1;
    }

    public final UnsafeBuffer buffer() {
        return buffer;
    }

    public final long destination() {
        return get64(DESTINATION) >>> 16;
    }

    public final long source() {
        return get64(SOURCE) >>> 16;
    }

    /** The sender's index in the receiver's peer table. */
    public final int peerIndex() {
        return get16(PEER_INDEX);
    }

    public final int type() {
        return get8(TYPE);
    }

    @SuppressWarnings("ReferenceEquality") // buffers are equal by content, which is not the question
    private boolean isViewOf(UnsafeBuffer other) {
        return buffer == other;
    }

    final int offset() {
        return offset;
    }

    public final int frameLength() {
        return frameLength;
    }

    final int get8(int at) {
        return buffer.getByte(offset + at) & 0xFF;
    }

    final int get16(int at) {
        return buffer.getShort(offset + at, BIG_ENDIAN) & 0xFFFF;
    }

    final int get32(int at) {
        return buffer.getInt(offset + at, BIG_ENDIAN);
    }

    final long get64(int at) {
        return buffer.getLong(offset + at, BIG_ENDIAN);
    }

    final void put8(int at, int value) {
        buffer.putByte(offset + at, (byte) value);
    }

    final void put16(int at, int value) {
        buffer.putShort(offset + at, (short) value, BIG_ENDIAN);
    }

    final void put32(int at, int value) {
        buffer.putInt(offset + at, value, BIG_ENDIAN);
    }

    final void put64(int at, long value) {
        buffer.putLong(offset + at, value, BIG_ENDIAN);
    }
}

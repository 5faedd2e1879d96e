package dev.weft.streams.cluster;

import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.agrona.BitUtil;

/**
 * The log's format: Aeron's data frames, none of them fragmented, whose session id the archive replaces by a checksum.
 *
 * <pre>
 *  0 Aeron's header (32 bytes)
 * 32 0 (u16)   34 the kind (u16)   36 SCHEMA (u16)   38 VERSION (u16)
 * 40 the length of the whole command (i32)
 * 44 a piece of the command
 * </pre>
 *
 * Frames of another schema are Aeron's own. All numbers are little-endian.
 */
@SuppressWarnings("ByteBufferBackingArray") // its buffers are whole arrays
final class Frames {
    static final int STREAM = 100;
    static final int TERM_LENGTH = 2 << 20;
    static final int SEGMENT_LENGTH = 4 << 20;
    /** The most that the archive writes between two syncs. */
    static final int BLOCK_LENGTH = 1 << 20;
    /** Of the log's frames. They travel on the mesh's links, so no network need carry them whole. */
    static final int MTU = 1408;

    static final int HEADER = DataHeaderFlyweight.HEADER_LENGTH;
    static final int KIND_OFFSET = HEADER + 2;
    static final int SCHEMA_OFFSET = HEADER + 4;
    static final int VERSION_OFFSET = HEADER + 6;
    static final int TOTAL_OFFSET = HEADER + 8;
    static final int PIECE_OFFSET = HEADER + 12;

    static final short SCHEMA = 0x5746;
    static final short VERSION = 1;
    static final short FIRST = 1;
    static final short NEXT = 2;
    /** In place of FIRST, where the command is a {@link Lineup}. */
    static final short LINEUP = 3;

    private static final int SESSION = DataHeaderFlyweight.SESSION_ID_FIELD_OFFSET;
    private static final int TERM_ID = DataHeaderFlyweight.TERM_ID_FIELD_OFFSET;

    private Frames() {}

    static int aligned(int length) {
        return BitUtil.align(length, FrameDescriptor.FRAME_ALIGNMENT);
    }

    static boolean isPadding(ByteBuffer bytes, int at) {
        return bytes.getShort(at + HeaderFlyweight.TYPE_FIELD_OFFSET) == HeaderFlyweight.HDR_TYPE_PAD;
    }

    /** Whether a frame is as it was written. The buffer holds {@link #MTU} bytes from there, or all of the frame. */
    static boolean isSound(ByteBuffer bytes, int at, long position) {
        int length = bytes.getInt(at);
        int termOffset = (int) (position % TERM_LENGTH);
        if (length < HEADER
                || bytes.getInt(at + DataHeaderFlyweight.TERM_OFFSET_FIELD_OFFSET) != termOffset
                || bytes.getInt(at + DataHeaderFlyweight.STREAM_ID_FIELD_OFFSET) != STREAM
                || bytes.getInt(at + TERM_ID) != (int) (position / TERM_LENGTH)) {
            return false;
        }
        if (isPadding(bytes, at)) {
            return length <= MTU && length == TERM_LENGTH - termOffset;
        }
        return length <= MTU
                && at + aligned(length) <= bytes.limit()
                && checksum(bytes.array(), at, aligned(length)) == bytes.getInt(at + SESSION);
    }

    /** Covers the header too, unlike Aeron's, but for the two ids that a replay changes. */
    static int checksum(byte[] bytes, int at, int alignedLength) {
        var crc = new CRC32C();
        crc.update(bytes, at, SESSION);
        crc.update(bytes, at + TERM_ID, alignedLength - TERM_ID);
        return (int) crc.getValue();
    }
}

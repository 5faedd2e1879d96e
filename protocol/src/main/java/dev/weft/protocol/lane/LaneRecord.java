package dev.weft.protocol.lane;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.AtomicBuffer;

/**
 * Reads a record of a {@link Ring}: a run of payloads, each behind its length, or one large payload alone.
 *
 * <pre>
 *  0  int32 length with this header, or zero while there is no record
 *  4  int32 bits 0-3 the kind, 4-11 how many payloads (zero for a large one), 12-31 the length of their headers
 *  8  int64 the call's id
 * 16  int32 a request's timeout in ms
 * 20  int32 the low bits of the time of publishing, or zero
 * 24  the payloads; the next record is at the next multiple of 8
 * </pre>
 */
public final class LaneRecord {
    static final int HEADER_LENGTH = 24;
    static final int ALIGNMENT = 8;
    static final int SHAPE = 4;
    static final int CALL_ID = 8;
    static final int ARGUMENT = 16;
    static final int STAMP = 20;

    private static final int COUNT_SHIFT = 4;
    private static final int HEADERS_SHIFT = 12;

    private final AtomicBuffer memory;
    private int offset;
    private int length;
    private int shape;

    LaneRecord(AtomicBuffer memory) {
        this.memory = memory;
    }

    static int shape(Kind kind, int count, int headersLength) {
        return kind.value() | count << COUNT_SHIFT | headersLength << HEADERS_SHIFT;
    }

    static int aligned(int length) {
        return BitUtil.align(length, ALIGNMENT);
    }

    void wrap(int recordOffset, int recordLength) {
        if (recordLength < HEADER_LENGTH || recordLength > memory.capacity() - recordOffset) {
            throw new ProtocolException("a record does not fit its lane");
        }
        offset = recordOffset;
        length = recordLength;
        shape = memory.getInt(offset + SHAPE);
    }

    public DirectBuffer buffer() {
        return memory;
    }

    public Kind kind() {
        return Kind.get((short) (shape & 0xF));
    }

    public boolean isLarge() {
        return prefixes() == 0;
    }

    public int headersLength() {
        return shape >>> HEADERS_SHIFT;
    }

    public long callId() {
        return memory.getLong(offset + CALL_ID);
    }

    /** Where the payloads begin in the buffer. */
    public int start() {
        return offset + HEADER_LENGTH;
    }

    public int end() {
        return offset + length;
    }

    int count() {
        return Math.max(1, prefixes());
    }

    int payloadBytes() {
        return length - HEADER_LENGTH - prefixes() * Wire.PAYLOAD_PREFIX_LENGTH;
    }

    int argument() {
        return memory.getInt(offset + ARGUMENT);
    }

    /** The low bits of the time of publishing, or zero unless it is a latency sample. */
    public int stamp() {
        return memory.getInt(offset + STAMP);
    }

    private int prefixes() {
        return shape >>> COUNT_SHIFT & 0xFF;
    }
}

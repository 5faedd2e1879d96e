package dev.weft.protocol.stream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.util.zip.CRC32C;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A view of the unit in which messages are stored, replicated, read and backed up: some that follow each other and have the same
 * subject, or a piece of one large one. Numbers are little-endian.
 *
 * <pre>
 *  0 u32 CRC32C of the rest     16 i64 sequence number of the first message
 *  4 i32 length of the block    24 i64 time, in ms since 1970
 *  8 u8  version                32 i64 producer, or 0
 *  9 u8  flags                  40 i64 the producer's batch
 * 10 u8  length of the subject  48 the subject, and then for each message
 * 12 i32 messages that end here       i32 length, i32 how much of that is headers, and the bytes
 * </pre>
 */
public final class Block {
    /** With the header of an Aeron frame, 16 KiB. */
    public static final int MAX_LENGTH = 16 * 1024 - 32;

    public static final int HEADER_LENGTH = 48;
    public static final int MESSAGE_HEADER_LENGTH = 8;

    static final byte VERSION = 1;
    static final int LENGTH_AT = 4;
    static final int VERSION_AT = 8;
    static final int FLAGS_AT = 9;
    static final int SUBJECT_LENGTH_AT = 10;
    static final int COUNT_AT = 12;
    static final int SEQUENCE_AT = 16;
    static final int TIME_AT = 24;
    static final int PRODUCER_AT = 32;
    static final int BATCH_AT = 40;
    static final int CONTINUES = 1;
    static final int ENDS_COMMIT = 2;

    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[0]);
    private final CRC32C crc = new CRC32C();
    private byte[] array = {};
    private int at;

    /** Points the view at a block, and returns whether a whole and undamaged one of this version is there. */
    public boolean tryWrap(byte[] bytes, int offset, int limit) {
        wrap(bytes, offset);
        if (limit - at < HEADER_LENGTH || length() > Math.min(MAX_LENGTH, limit - at) || length() < bodyOffset() - at) {
            return false;
        }
        return array[at + VERSION_AT] == VERSION && buffer.getInt(at, LITTLE_ENDIAN) == checksum();
    }

    /** For a block that has been checked. */
    public Block wrap(byte[] bytes, int offset) {
        array = bytes;
        at = offset;
        buffer.wrap(bytes);
        return this;
    }

    public byte[] array() {
        return array;
    }

    public int offset() {
        return at;
    }

    public int length() {
        return buffer.getInt(at + LENGTH_AT, LITTLE_ENDIAN);
    }

    public long sequence() {
        return buffer.getLong(at + SEQUENCE_AT, LITTLE_ENDIAN);
    }

    /** Zero if its message goes on in the next block. */
    public int count() {
        return buffer.getInt(at + COUNT_AT, LITTLE_ENDIAN);
    }

    /** The sequence number that the next block has. */
    public long end() {
        return sequence() + count();
    }

    public long timeMs() {
        return buffer.getLong(at + TIME_AT, LITTLE_ENDIAN);
    }

    public long producer() {
        return buffer.getLong(at + PRODUCER_AT, LITTLE_ENDIAN);
    }

    public long batch() {
        return buffer.getLong(at + BATCH_AT, LITTLE_ENDIAN);
    }

    /** Whether its message began in an earlier block. */
    public boolean continues() {
        return (array[at + FLAGS_AT] & CONTINUES) != 0;
    }

    /** Whether it is the last of those that are stored all or not at all. */
    public boolean endsCommit() {
        return (array[at + FLAGS_AT] & ENDS_COMMIT) != 0;
    }

    public void markEndOfCommit() {
        array[at + FLAGS_AT] |= ENDS_COMMIT;
        seal();
    }

    public byte[] subject() {
        var subject = new byte[bodyOffset() - at - HEADER_LENGTH];
        buffer.getBytes(at + HEADER_LENGTH, subject);
        return subject;
    }

    int bodyOffset() {
        return at + HEADER_LENGTH + (array[at + SUBJECT_LENGTH_AT] & 0xFF);
    }

    int intAt(int index) {
        return buffer.getInt(index, LITTLE_ENDIAN);
    }

    void seal() {
        buffer.putInt(at, checksum(), LITTLE_ENDIAN);
    }

    private int checksum() {
        crc.reset();
        crc.update(array, at + LENGTH_AT, length() - LENGTH_AT);
        return (int) crc.getValue();
    }
}

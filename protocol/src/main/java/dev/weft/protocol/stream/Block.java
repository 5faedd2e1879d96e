package dev.weft.protocol.stream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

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
    public static final int MAX_LENGTH = 16 * 1024 - 32;
    public static final int HEADER_LENGTH = 48;
    public static final int MESSAGE_HEADER_LENGTH = 8;

    static final byte VERSION = 1;
    static final int LENGTH_AT = 4;
    static final int COUNT_AT = 12;
    static final int CONTINUES = 1;

    private static final int VERSION_AT = 8;
    private static final int FLAGS_AT = 9;
    private static final int SUBJECT_LENGTH_AT = 10;
    private static final int SEQUENCE_AT = 16;
    private static final int TIME_AT = 24;
    private static final int PRODUCER_AT = 32;
    private static final int BATCH_AT = 40;

    private final CRC32C crc = new CRC32C();
    private byte[] array = {};
    private int at;

    /** Points the view at a block, and returns whether a whole and undamaged one of this version is there. */
    public boolean tryWrap(byte[] bytes, int offset, int limit) {
        return wrap(bytes, offset).fits(limit) && isSound();
    }

    /** Checks nothing. */
    public Block wrap(byte[] bytes, int offset) {
        array = bytes;
        at = offset;
        return this;
    }

    /** Whether its length is one that a block can have, and ends within the limit. */
    public boolean fits(int limit) {
        return limit - at >= HEADER_LENGTH
                && length() <= Math.min(MAX_LENGTH, limit - at)
                && length() >= bodyOffset() - at;
    }

    /** For one that fits. */
    public boolean isSound() {
        return array[at + VERSION_AT] == VERSION && ByteReader.intAt(array, at) == checksum();
    }

    public byte[] array() {
        return array;
    }

    public int offset() {
        return at;
    }

    public int length() {
        return ByteReader.intAt(array, at + LENGTH_AT);
    }

    public long sequence() {
        return ByteReader.longAt(array, at + SEQUENCE_AT);
    }

    /** Zero if its message goes on in the next block. */
    public int count() {
        return ByteReader.intAt(array, at + COUNT_AT);
    }

    /** The sequence number that the next block has, unless messages are left out there. */
    public long end() {
        return sequence() + count();
    }

    public long timeMs() {
        return ByteReader.longAt(array, at + TIME_AT);
    }

    public long producer() {
        return ByteReader.longAt(array, at + PRODUCER_AT);
    }

    public long batch() {
        return ByteReader.longAt(array, at + BATCH_AT);
    }

    public int flags() {
        return array[at + FLAGS_AT];
    }

    /** Whether its message began in an earlier block. */
    public boolean continues() {
        return (flags() & CONTINUES) != 0;
    }

    public int subjectOffset() {
        return at + HEADER_LENGTH;
    }

    public byte[] subject() {
        return Arrays.copyOfRange(array, subjectOffset(), bodyOffset());
    }

    public int bodyOffset() {
        return subjectOffset() + (array[at + SUBJECT_LENGTH_AT] & 0xFF);
    }

    /** The length that its messages add up to, for one whose own is in doubt. It is zero if they add up to none. */
    public int lengthOfMessages() {
        int limit = Math.min(array.length, at + MAX_LENGTH);
        long end = limit - at < HEADER_LENGTH ? limit : bodyOffset();
        for (int left = end < limit ? count() : 0; left > 0; left--) {
            if (end > limit - MESSAGE_HEADER_LENGTH) {
                return 0;
            }
            end += MESSAGE_HEADER_LENGTH + Integer.toUnsignedLong(ByteReader.intAt(array, (int) end));
        }
        return end > limit ? 0 : (int) end - at;
    }

    /** The block as it would be with another time. */
    public byte[] copyWithTime(long timeMs) {
        byte[] copy = Arrays.copyOfRange(array, at, at + length());
        ByteBuffer out = ByteBuffer.wrap(copy).order(LITTLE_ENDIAN).putLong(TIME_AT, timeMs);
        return out.putInt(0, new Block().wrap(copy, 0).checksum()).array();
    }

    int checksum() {
        crc.reset();
        crc.update(array, at + LENGTH_AT, length() - LENGTH_AT);
        return (int) crc.getValue();
    }
}

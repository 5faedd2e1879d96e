package dev.weft.streams.index;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.Checksums;
import java.util.Arrays;

/**
 * 4 KiB of an index file: an i32 CRC32C of the rest, salted by its number, a u8 level, a zero and a u16 count. Then come so many entries, each
 * the u16 lengths of its key and value, and those two. Above level 0 a value is the i32 number of the page that begins with that key. A page
 * of the Bloom filter has bits instead.
 */
public final class Page {
    public static final int LENGTH = 4096;

    static final int HEADER_LENGTH = 8;
    static final int ENTRY_HEADER_LENGTH = 2 * Short.BYTES;
    static final int LEVEL_AT = 4;
    static final int COUNT_AT = 6;

    final byte[] bytes;
    private final char[] starts;

    /** Which page of which file. */
    public record Place(Object file, int number) {}

    Page(byte[] bytes) {
        this.bytes = bytes;
        starts = new char[ByteReader.shortAt(bytes, COUNT_AT)];
        for (int i = 0, at = HEADER_LENGTH; i < starts.length; i++) {
            starts[i] = (char) at;
            at += ENTRY_HEADER_LENGTH + ByteReader.shortAt(bytes, at) + ByteReader.shortAt(bytes, at + Short.BYTES);
        }
    }

    public long memoryBytes() {
        return LENGTH + 160L + (long) Character.BYTES * starts.length;
    }

    static int checksum(byte[] bytes, int offset, int number) {
        return Checksums.of(number + 1L, bytes, offset + Integer.BYTES, LENGTH - Integer.BYTES);
    }

    int level() {
        return bytes[LEVEL_AT];
    }

    int count() {
        return starts.length;
    }

    /** The place of the first entry from this key on. */
    int ceiling(byte[] key) {
        int low = 0;
        for (int high = starts.length; low < high; ) {
            int middle = (low + high) >>> 1;
            int at = starts[middle] + ENTRY_HEADER_LENGTH;
            if (Arrays.compareUnsigned(bytes, at, at + keyLength(middle), key, 0, key.length) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    byte[] key(int index) {
        int at = starts[index] + ENTRY_HEADER_LENGTH;
        return Arrays.copyOfRange(bytes, at, at + keyLength(index));
    }

    Bytes value(int index) {
        return new Bytes(
                bytes,
                starts[index] + ENTRY_HEADER_LENGTH + keyLength(index),
                ByteReader.shortAt(bytes, starts[index] + Short.BYTES));
    }

    private int keyLength(int index) {
        return ByteReader.shortAt(bytes, starts[index]);
    }
}

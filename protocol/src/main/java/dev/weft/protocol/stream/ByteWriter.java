package dev.weft.protocol.stream;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.agrona.AsciiEncoding;

/** Appends to an array that grows. Fixed-size numbers are little-endian. */
public final class ByteWriter {
    private static final int MAX_VARINT_LENGTH = 10;
    private static final int MAX_GROWTH = 16 << 20;

    private byte[] array;
    private int length;

    public ByteWriter(int capacity) {
        this(new byte[capacity]);
    }

    /** Writes over an array that is no longer needed. */
    public ByteWriter(byte[] spare) {
        array = spare;
    }

    public int length() {
        return length;
    }

    /** Good until the next write. */
    public byte[] array() {
        return array;
    }

    public Bytes view() {
        return new Bytes(array(), 0, length);
    }

    public byte[] toArray() {
        return Arrays.copyOf(array(), length);
    }

    public void truncate(int newLength) {
        length = newLength;
    }

    public ByteWriter putByte(int value) {
        reserve(1);
        array[length++] = (byte) value;
        return this;
    }

    public ByteWriter putShort(int value) {
        return putByte(value).putByte(value >> Byte.SIZE);
    }

    public ByteWriter putInt(int value) {
        reserve(Integer.BYTES);
        setInt(length, value);
        length += Integer.BYTES;
        return this;
    }

    public void setInt(int index, int value) {
        ByteReader.INTS.set(array, index, value);
    }

    public ByteWriter putLong(long value) {
        reserve(Long.BYTES);
        ByteReader.LONGS.set(array, length, value);
        length += Long.BYTES;
        return this;
    }

    /** In zigzag form, seven bits to a byte, the lowest first. */
    public ByteWriter putVarint(long value) {
        reserve(MAX_VARINT_LENGTH);
        long rest = (value << 1) ^ (value >> 63);
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            array[length++] = (byte) (rest | 0x80);
        }
        array[length++] = (byte) rest;
        return this;
    }

    /** In ASCII digits. It must not be negative. */
    public ByteWriter putDecimal(long value) {
        int digits = AsciiEncoding.digitCount(value);
        reserve(digits);
        long left = value;
        for (int at = length + digits - 1; at >= length; at--, left /= 10) {
            array[at] = (byte) ('0' + left % 10);
        }
        length += digits;
        return this;
    }

    public ByteWriter put(byte[] bytes) {
        return put(bytes, 0, bytes.length);
    }

    public ByteWriter put(Bytes bytes) {
        return put(bytes.array(), bytes.offset(), bytes.length());
    }

    public ByteWriter put(byte[] bytes, int offset, int count) {
        reserve(count);
        System.arraycopy(bytes, offset, array, length, count);
        length += count;
        return this;
    }

    /** Leaves the buffer's position alone. */
    public ByteWriter put(ByteBuffer bytes) {
        reserve(bytes.remaining());
        bytes.get(bytes.position(), array, length, bytes.remaining());
        length += bytes.remaining();
        return this;
    }

    private void reserve(int more) {
        if (more > array.length - length) {
            array = Arrays.copyOf(array, Math.max(Math.addExact(length, more), length + Math.min(length, MAX_GROWTH)));
        }
    }
}

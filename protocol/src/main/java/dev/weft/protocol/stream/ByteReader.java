package dev.weft.protocol.stream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weft.protocol.ProtocolException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Reads what a {@link ByteWriter} has written. Reading past the end throws a {@link ProtocolException}. */
public final class ByteReader {
    static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, LITTLE_ENDIAN);
    static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

    private final byte[] array;
    private final int limit;
    private int at;

    public ByteReader(Bytes bytes) {
        array = bytes.array();
        at = bytes.offset();
        limit = bytes.limit();
    }

    public static int shortAt(byte[] array, int index) {
        return (array[index] & 0xFF) | (array[index + 1] & 0xFF) << Byte.SIZE;
    }

    public static int intAt(byte[] array, int index) {
        return (int) INTS.get(array, index);
    }

    public static long longAt(byte[] array, int index) {
        return (long) LONGS.get(array, index);
    }

    public int remaining() {
        return limit - at;
    }

    public int getByte() {
        return array[skip(1)] & 0xFF;
    }

    public int getInt() {
        return intAt(array, skip(Integer.BYTES));
    }

    public long getLong() {
        return longAt(array, skip(Long.BYTES));
    }

    public long getVarint() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = getByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return (value >>> 1) ^ -(value & 1);
            }
        }
        throw new ProtocolException("a number is too long");
    }

    /** The length of something of which each item takes a byte at least. */
    public int getCount() {
        long count = getVarint();
        require(count);
        return (int) count;
    }

    public Bytes take(int length) {
        return new Bytes(array, skip(length), length);
    }

    /** Returns where the bytes begin. */
    public int skip(int length) {
        require(length);
        at += length;
        return at - length;
    }

    private void require(long length) {
        if (length < 0 || length > limit - at) {
            throw new ProtocolException("a record is cut short");
        }
    }
}

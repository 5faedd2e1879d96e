package dev.weft.protocol.stream;

import java.util.Arrays;

/** A part of an array, which is encoded as an array is, and decoded without a copy. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Bytes(byte[] array, int offset, int length) {
    public static final Bytes NONE = of(new byte[0]);

    public static Bytes of(byte[] array) {
        return new Bytes(array, 0, array.length);
    }

    public int limit() {
        return offset + length;
    }

    public byte[] copy() {
        return Arrays.copyOfRange(array, offset, limit());
    }
}

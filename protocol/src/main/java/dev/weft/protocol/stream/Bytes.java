package dev.weft.protocol.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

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

    /** As UTF-8. */
    public String text() {
        return new String(array, offset, length, UTF_8);
    }
}

package dev.weft.protocol.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads and writes headers as they lead a payload: each name and each value is a 16-bit length and that much UTF-8. */
public final class EncodedHeaders {
    private EncodedHeaders() {}

    /** Where the header that starts here ends, or -1 if it is not whole. */
    public static int endOf(byte[] array, int at, int limit) {
        int valueAt = at + Short.BYTES > limit ? limit : skip(array, at);
        int end = valueAt + Short.BYTES > limit ? -1 : skip(array, valueAt);
        return end > limit ? -1 : end;
    }

    /** Where the name or value that starts here ends. */
    public static int skip(byte[] array, int at) {
        return at + Short.BYTES + ByteReader.shortAt(array, at);
    }

    /** The name or value that starts here. */
    public static Bytes textAt(byte[] array, int at) {
        return new Bytes(array, at + Short.BYTES, ByteReader.shortAt(array, at));
    }

    public static boolean isNamed(byte[] array, int at, byte[] name) {
        return ByteReader.shortAt(array, at) == name.length
                && Arrays.equals(array, at + Short.BYTES, at + Short.BYTES + name.length, name, 0, name.length);
    }

    /** The value of the last with this name. */
    public static @Nullable Bytes find(Bytes headers, byte[] name) {
        byte[] array = headers.array();
        int found = -1;
        for (int at = headers.offset(), end; (end = endOf(array, at, headers.limit())) > 0; at = end) {
            found = isNamed(array, at, name) ? skip(array, at) : found;
        }
        return found < 0 ? null : textAt(array, found);
    }

    public static ByteWriter put(ByteWriter out, byte[] name, Bytes value) {
        return out.putShort(name.length).put(name).putShort(value.length()).put(value);
    }

    public static ByteWriter put(ByteWriter out, String name, String value) {
        return put(out, name.getBytes(UTF_8), Bytes.of(value.getBytes(UTF_8)));
    }
}

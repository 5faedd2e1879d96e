package dev.weft.streams.disk;

import dev.weft.protocol.stream.Bytes;
import java.util.zip.CRC32C;

/** CRC32C. */
public final class Checksums {
    private Checksums() {}

    /** The salt says where the bytes belong, so that they fail in any other place. */
    public static int of(long salt, byte[] bytes, int offset, int length) {
        var crc = new CRC32C();
        crc.update(bytes, offset, length);
        return (int) crc.getValue() ^ (int) ((salt * 0x9E3779B97F4A7C15L) >>> Integer.SIZE);
    }

    public static int of(Bytes bytes) {
        return of(0, bytes.array(), bytes.offset(), bytes.length());
    }
}

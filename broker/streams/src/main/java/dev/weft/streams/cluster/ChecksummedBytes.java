package dev.weft.streams.cluster;

import dev.weft.streams.disk.Checksums;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Bytes that start with a checksum of the rest. */
@SuppressWarnings("ByteBufferBackingArray") // its buffers are whole arrays
final class ChecksummedBytes {
    private ChecksummedBytes() {}

    /** Takes a length that counts the checksum. */
    static ByteBuffer start(int maxLength) {
        return ByteBuffer.allocate(maxLength).putInt(0);
    }

    static byte[] finish(ByteBuffer bytes) {
        bytes.putInt(0, checksum(bytes, bytes.position()));
        return bytes.hasRemaining() ? Arrays.copyOf(bytes.array(), bytes.position()) : bytes.array();
    }

    /** Reads past the checksum. */
    static boolean isIntact(ByteBuffer bytes) {
        return bytes.remaining() >= Integer.BYTES && bytes.getInt() == checksum(bytes, bytes.limit());
    }

    private static int checksum(ByteBuffer bytes, int end) {
        return Checksums.of(0, bytes.array(), Integer.BYTES, end - Integer.BYTES);
    }
}

package dev.weft.protocol;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Ids that give away nothing of what they were made from: the first 8 bytes of a SHA-256, with the lowest bit set. */
public final class Digest {
    private Digest() {}

    /** All numbers are little-endian. */
    public static long of(long... numbers) {
        ByteBuffer bytes = ByteBuffer.allocate(numbers.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asLongBuffer().put(numbers);
        return of(bytes.array());
    }

    static long of(byte[] bytes) {
        try {
            return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(bytes))
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .getLong()
                    | 1;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}

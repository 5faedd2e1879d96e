package dev.weft.cli.files;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The SHA-256 and the length of the bytes so far. */
final class Checksum {
    private final MessageDigest digest;
    private volatile long bytes;
    private @Nullable String result;

    Checksum() {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java runtime has SHA-256", e);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one thread adds
    void add(byte[] piece) {
        digest.update(piece);
        bytes += piece.length;
    }

    /** Any thread may ask. */
    long bytes() {
        return bytes;
    }

    /** In hexadecimal. Nothing may be added afterwards. */
    synchronized String finish() {
        if (result == null) {
            result = HexFormat.of().formatHex(digest.digest());
        }
        return result;
    }
}

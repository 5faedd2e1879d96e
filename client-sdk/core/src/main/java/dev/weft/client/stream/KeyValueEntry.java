package dev.weft.client.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;

/**
 * One value that a key has had, or its deletion. It is the receiver's to keep.
 *
 * @param value empty for a deletion
 * @param revision rises with each change of the bucket
 * @param time when it was stored
 */
@SuppressWarnings("ArrayRecordComponent") // as a message's payload is
public record KeyValueEntry(String key, byte[] value, long revision, Instant time, boolean isDeleted) {
    /** The value, read as UTF-8. */
    public String text() {
        return new String(value, UTF_8);
    }
}

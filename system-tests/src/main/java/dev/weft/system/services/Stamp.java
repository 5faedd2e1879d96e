package dev.weft.system.services;

import dev.weft.client.Message;
import java.nio.ByteBuffer;

/** What a {@link Player}'s payloads begin with. All processes of a machine read the same monotonic clock. */
record Stamp(long number, long sentNs) {
    static final int BYTES = 2 * Long.BYTES;

    static byte[] payload(long number, int bytes) {
        return ByteBuffer.allocate(bytes)
                .putLong(number)
                .putLong(System.nanoTime())
                .array();
    }

    static Stamp of(Message message) {
        var payload = ByteBuffer.wrap(message.payload());
        return new Stamp(payload.getLong(), payload.getLong());
    }
}

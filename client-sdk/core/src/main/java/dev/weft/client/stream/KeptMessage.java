package dev.weft.client.stream;

import dev.weft.client.Payload;
import dev.weft.client.internal.message.HeaderCodec;
import dev.weft.fabric.Internal;
import java.nio.ByteBuffer;
import java.util.List;

/** A message that is kept to be sent later. It shares no bytes with the application. */
@Internal
@SuppressWarnings("ArrayRecordComponent") // never compared
public record KeptMessage(String subject, byte[] headers, byte[] body) {
    /** With a copy of the payload's bytes. */
    public static KeptMessage of(String subject, Payload payload) {
        List<ByteBuffer> parts = payload.parts();
        var body = ByteBuffer.allocate(
                Math.toIntExact(parts.stream().mapToLong(ByteBuffer::remaining).sum()));
        parts.forEach(body::put);
        return new KeptMessage(subject, HeaderCodec.encode(payload.headers()), body.array());
    }

    /** The body with its headers. */
    public Payload payload() {
        return Payload.of(body, headers);
    }
}

package dev.weft.client.internal.message;

import dev.weft.protocol.Body;
import java.nio.ByteBuffer;
import java.util.List;

/** A message that is ready to be sent. */
public record Outgoing(Topic topic, Body body) {
    /** Of a payload that is in these parts. */
    public static long lengthOf(List<ByteBuffer> parts) {
        long length = 0;
        for (int i = 0; i < parts.size(); i++) {
            length += parts.get(i).limit();
        }
        return length;
    }
}

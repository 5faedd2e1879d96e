package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.protocol.stream.Block;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Cuts a row of blocks, between two of them, into payloads that a broker takes. */
public final class Chunks {
    private Chunks() {}

    public static List<Payload> of(byte[] blocks, int maxLength) {
        var chunks = new ArrayList<Payload>();
        var block = new Block();
        int start = 0;
        for (int at = 0; at < blocks.length; at += block.length()) {
            if (at + block.wrap(blocks, at).length() - start > maxLength) {
                chunks.add(Payload.of(ByteBuffer.wrap(blocks, start, at - start)));
                start = at;
            }
        }
        chunks.add(Payload.of(ByteBuffer.wrap(blocks, start, blocks.length - start)));
        return chunks;
    }
}

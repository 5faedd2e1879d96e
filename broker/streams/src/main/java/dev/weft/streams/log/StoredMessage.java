package dev.weft.streams.log;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import java.util.function.Consumer;

/** One message, apart from its block. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record StoredMessage(long sequence, byte[] subject, long timeMs, Slice body) {
    /** Visits the messages of blocks that have been checked. */
    public static void forEach(Bytes blocks, Consumer<StoredMessage> visitor) {
        var block = new Block();
        var reader = new BlockReader();
        BlockReader.Handler handler =
                (sequence, body) -> visitor.accept(new StoredMessage(sequence, block.subject(), block.timeMs(), body));
        for (int at = blocks.offset(); at < blocks.limit(); at += block.length()) {
            reader.read(block.wrap(blocks.array(), at), handler);
        }
    }

    public void writeTo(BlockWriter out) {
        out.add(sequence, subject, timeMs, body);
    }

    /** One that no longer lies in a shared buffer. */
    public StoredMessage copy() {
        return new StoredMessage(sequence, subject, timeMs, Slice.of(body.headers(), body.payload()));
    }
}

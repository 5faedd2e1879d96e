package dev.weft.client.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Message;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.message.Headers;
import dev.weft.client.stream.StoredMessage;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.Bytes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns blocks into messages. A large message may span several replies. */
final class Decoder {
    /** The subjects that have lately been seen, by their hashes. Threads may overwrite each other's, which only costs a decoding. */
    private static final @Nullable Name[] NAMES = new Name[8192];

    private final BlockReader reader = new BlockReader();
    private Instant time = Instant.EPOCH;
    private long timeMs;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Name(byte[] bytes, String text) {}

    List<StoredMessage> decode(Bytes blocks) {
        var messages = new ArrayList<StoredMessage>(1 + blocks.length() / 256);
        String[] subject = {""};
        BlockReader.Handler handler = (sequence, slice) -> messages.add(new StoredMessage(
                sequence,
                time,
                new Message(
                        subject[0],
                        slice.payload().copy(),
                        slice.headersLength() == 0
                                ? Map.of()
                                : new Headers(slice.headers().copy()))));
        try {
            BlockReader.forEach(blocks, block -> {
                subject[0] = subjectOf(block);
                if (block.timeMs() != timeMs) {
                    timeMs = block.timeMs();
                    time = Instant.ofEpochMilli(timeMs);
                }
                reader.read(block, handler);
            });
        } catch (ProtocolException e) {
            throw new WeftException(
                    Reason.STORAGE, "Messages were damaged on their way here: " + e.getMessage() + ". Read again.");
        }
        return messages;
    }

    private static String subjectOf(Block block) {
        byte[] array = block.array();
        int hash = 0;
        for (int i = block.subjectOffset(), end = block.bodyOffset(); i < end; i++) {
            hash = 31 * hash + array[i];
        }
        int slot = (hash ^ hash >>> 13) & (NAMES.length - 1);
        Name name = NAMES[slot];
        if (name == null
                || !Arrays.equals(name.bytes, 0, name.bytes.length, array, block.subjectOffset(), block.bodyOffset())) {
            name = new Name(block.subject(), new String(block.subject(), UTF_8));
            NAMES[slot] = name;
        }
        return name.text;
    }
}

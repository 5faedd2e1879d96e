package dev.weft.client.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Message;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.message.Headers;
import dev.weft.client.stream.StoredMessage;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.Slice;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/** Turns the replies that carry blocks into messages. A large message may span several. */
public final class Decoder {
    private final BlockReader reader = new BlockReader();

    public static Map<String, String> headersOf(Slice message) {
        return message.headersLength() == 0
                ? Map.of()
                : new Headers(Arrays.copyOfRange(message.array(), message.offset(), message.payloadOffset()));
    }

    /** Gives each message with the batch field of its block. */
    void decode(byte[] blocks, ObjLongConsumer<StoredMessage> consumer) {
        try {
            BlockReader.forEach(blocks, 0, block -> {
                String subject = new String(block.subject(), UTF_8);
                Instant time = Instant.ofEpochMilli(block.timeMs());
                reader.read(block, (sequence, slice) -> {
                    byte[] payload =
                            Arrays.copyOfRange(slice.array(), slice.payloadOffset(), slice.offset() + slice.length());
                    consumer.accept(
                            new StoredMessage(sequence, time, new Message(subject, payload, headersOf(slice))),
                            block.batch());
                });
            });
        } catch (ProtocolException e) {
            throw new WeftException(
                    Reason.STORAGE, "Messages were damaged on their way here: " + e.getMessage() + ". Read again.");
        }
    }
}

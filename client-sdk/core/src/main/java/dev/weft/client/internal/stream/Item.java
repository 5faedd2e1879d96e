package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.message.HeaderCodec;
import dev.weft.client.internal.message.Outgoing;
import dev.weft.client.stream.Ids;
import dev.weft.client.stream.Publish;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.Wire;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.StoreHeaders;
import java.nio.ByteBuffer;
import java.util.List;

/** A durable message that is ready to be sent. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Item(byte[] headers, List<ByteBuffer> parts, int payloadLength) {
    /** What the headers of a request need besides those of its message. */
    private static final int LIFTING_BYTES = 32;

    /** Throws a {@link WeftException} if its id is bad, or it would not fit a request. */
    static Item of(Payload payload, Publish options, int maxMessageBytes) {
        String id = payload.headers().get(Streams.ID);
        WeftException refusal = id == null ? null : Ids.refusalOf(id);
        if (refusal != null) {
            throw refusal;
        }
        byte[] headers = HeaderCodec.encode(payload.headers());
        if (!options.options().isEmpty()) {
            ByteWriter all = new ByteWriter(headers.length + 64).put(headers);
            options.options().forEach((option, value) -> all.put(StoreHeaders.encode(option.header, value.toString())));
            headers = all.toArray();
        }
        List<ByteBuffer> parts = payload.parts();
        return of(headers, parts, Outgoing.lengthOf(parts), maxMessageBytes);
    }

    static Item of(byte[] headers, List<ByteBuffer> parts, long payloadLength, int maxMessageBytes) {
        int most = maxPayload(maxMessageBytes);
        if (payloadLength > most) {
            throw new WeftException(
                    Reason.TOO_LARGE,
                    "The payload has %d bytes, and a stored one may have %d. Split it, or raise the broker's max-message."
                            .formatted(payloadLength, most));
        } else if (headers.length
                > Wire.MAX_HEADERS_LENGTH - (payloadLength + headers.length > most ? LIFTING_BYTES : 0)) {
            throw new WeftException(
                    Reason.TOO_LARGE,
                    "The headers take " + headers.length
                            + " bytes with the options of the publish, which is too much. Move the long ones to the payload.");
        }
        return new Item(headers, parts, (int) payloadLength);
    }

    static int maxPayload(int maxMessageBytes) {
        return maxMessageBytes - PutBatch.HEADER_LENGTH - Block.MESSAGE_HEADER_LENGTH;
    }

    /** In a batch, without its subject. */
    int size() {
        return Block.MESSAGE_HEADER_LENGTH + headers.length + payloadLength;
    }
}

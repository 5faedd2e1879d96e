package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.message.HeaderCodec;
import dev.weft.client.stream.Ids;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.Wire;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The request that stores some messages of one subject, all or none: an i64 producer and an i64 number, and then each message as
 * in a {@link Block}. The reply has an i64 sequence number for each.
 */
public record Batch(long producer, long number, List<Slice> messages) {
    /** The header of a request whose messages are copies of plain ones, which the subscribers have had. */
    public static final String COPIES = "copies";

    static final int HEADER_LENGTH = 2 * Long.BYTES;

    /** A message that is ready to be sent. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Item(byte[] headers, List<ByteBuffer> parts, int length) {
        /** Throws a {@link WeftException} if its id is bad, or it would not fit a request of this length. */
        static Item of(Payload payload, int limit) {
            String id = payload.headers().get(Streams.ID);
            WeftException refusal = id == null ? null : Ids.refusalOf(id);
            if (refusal != null) {
                throw refusal;
            }
            byte[] headers = HeaderCodec.encode(payload.headers());
            List<ByteBuffer> parts = payload.parts();
            long length = headers.length;
            for (ByteBuffer part : parts) {
                length += part.limit();
            }
            return of(headers, parts, length, limit);
        }

        /** The length includes the headers. */
        static Item of(byte[] headers, List<ByteBuffer> parts, long length, int limit) {
            int most = maxLength(limit);
            if (length > most) {
                throw new WeftException(
                        Reason.TOO_LARGE,
                        "The message has %d bytes with its headers, and a stored one may have %d. Split it, or raise the broker's max-message."
                                .formatted(length, most));
            }
            return new Item(headers, parts, (int) length);
        }

        static int maxLength(int limit) {
            return limit - HEADER_LENGTH - Block.MESSAGE_HEADER_LENGTH;
        }

        int size() {
            return Block.MESSAGE_HEADER_LENGTH + length;
        }
    }

    static byte[] encode(long producer, long number, List<Item> items) {
        ByteBuffer out = ByteBuffer.allocate(
                        HEADER_LENGTH + items.stream().mapToInt(Item::size).sum())
                .order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(producer).putLong(number);
        for (Item item : items) {
            out.putInt(item.length).putInt(item.headers.length).put(item.headers);
            item.parts.forEach(out::put);
        }
        return out.array();
    }

    /** Throws an {@link IllegalArgumentException} if it is malformed. */
    public static Batch decode(byte[] request) {
        ByteBuffer in = littleEndian(request);
        var messages = new ArrayList<Slice>();
        int at = HEADER_LENGTH;
        while (at <= request.length - Block.MESSAGE_HEADER_LENGTH) {
            int length = in.getInt(at);
            int headersLength = in.getInt(at + Integer.BYTES);
            int start = at + Block.MESSAGE_HEADER_LENGTH;
            if (length > request.length - start
                    || headersLength < 0
                    || headersLength > Math.min(length, Wire.MAX_HEADERS_LENGTH)) {
                break;
            }
            messages.add(new Slice(request, start, length, headersLength));
            at = start + length;
        }
        if (at != request.length || messages.isEmpty() || messages.size() > Producer.MAX_BATCH_MESSAGES) {
            throw new IllegalArgumentException("The request is no batch of messages.");
        }
        return new Batch(in.getLong(0), in.getLong(Long.BYTES), messages);
    }

    public static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}

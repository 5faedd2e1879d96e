package dev.weft.protocol.stream;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes the messages out of {@link Block}s, and joins the pieces of large ones. A piece without its start is passed over. */
public final class BlockReader {
    private @Nullable Slice large;
    private long largeSequence;
    private int filled;

    /** Hears each whole message. The slice is good for as long as the block's array is. */
    @FunctionalInterface
    public interface Handler {
        void onMessage(long sequence, Slice message);
    }

    /**
     * Checks and visits the blocks.
     *
     * @throws ProtocolException at one that is damaged
     */
    public static void forEach(Bytes blocks, Consumer<Block> visitor) {
        var block = new Block();
        for (int at = blocks.offset(); at < blocks.limit(); at += block.length()) {
            if (!block.tryWrap(blocks.array(), at, blocks.limit())) {
                throw new ProtocolException("a block of messages fails its checksum");
            }
            visitor.accept(block);
        }
    }

    /** Cuts blocks, between two of them, into parts of up to this length, or of one block. */
    public static List<Bytes> split(Bytes blocks, int maxLength) {
        var parts = new ArrayList<Bytes>();
        var block = new Block();
        int start = blocks.offset();
        for (int at = start; at < blocks.limit(); at += block.length()) {
            if (at + block.wrap(blocks.array(), at).length() - start > maxLength && at > start) {
                parts.add(new Bytes(blocks.array(), start, at - start));
                start = at;
            }
        }
        parts.add(new Bytes(blocks.array(), start, blocks.limit() - start));
        return parts;
    }

    /** Throws a {@link ProtocolException} if the block's messages do not add up. */
    public void read(Block block, Handler handler) {
        int at = block.bodyOffset();
        int limit = block.offset() + block.length();
        if (block.continues()) {
            addPiece(block, at, limit, handler);
            return;
        }
        large = null;
        for (int i = 0; i < Math.max(1, block.count()); i++) {
            require(limit - at >= Block.MESSAGE_HEADER_LENGTH);
            int length = ByteReader.intAt(block.array(), at);
            int headersLength = ByteReader.intAt(block.array(), at + Integer.BYTES);
            at += Block.MESSAGE_HEADER_LENGTH;
            require(headersLength >= 0 && headersLength <= Math.min(length, Wire.MAX_HEADERS_LENGTH));
            require(block.count() == 0 ? length - headersLength <= Wire.MAX_MESSAGE_LENGTH : length <= limit - at);
            if (block.count() == 0) {
                large = new Slice(new byte[length], 0, length, headersLength);
                largeSequence = block.sequence();
                filled = 0;
                addPiece(block, at, limit, handler);
            } else {
                handler.onMessage(block.sequence() + i, new Slice(block.array(), at, length, headersLength));
                at += length;
            }
        }
    }

    private void addPiece(Block block, int at, int limit, Handler handler) {
        Slice message = large;
        if (message == null || block.sequence() != largeSequence) {
            return;
        }
        require(limit - at <= message.length() - filled);
        System.arraycopy(block.array(), at, message.array(), filled, limit - at);
        filled += limit - at;
        if (block.count() > 0) {
            large = null;
            if (filled == message.length()) {
                handler.onMessage(largeSequence, message);
            }
        }
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new ProtocolException("the messages of a block do not add up");
        }
    }
}

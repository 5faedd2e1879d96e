package dev.weft.nats.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.CorruptedFrameException;
import java.util.List;

/**
 * Cuts a client's long WebSocket frames into fragments, ahead of Netty's decoder, which checks them and would keep each until it is whole. So a
 * client may put all that it has into one frame, and one that sends half of it costs little.
 */
final class FrameCutter extends ByteToMessageDecoder {
    /** A multiple of the mask's length, so that each fragment has the frame's mask. */
    static final int FRAGMENT = 32 * 1024;

    private static final int FINAL = 0x80;
    private static final int MASKED = 0x80;
    private static final int LENGTH_BITS = 0x7F;
    private static final int SHORT_LENGTH = 126;
    private static final int LONG_LENGTH = 127;
    private static final int MAX_HEADER = 8;

    /** The frame's first byte, which has no opcode after the first fragment. */
    private int flags;

    private int mask;
    private long left;

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (left == 0 && !tryBegin(in)) {
            return;
        }
        int length = (int) Math.min(left, FRAGMENT);
        if (in.readableBytes() < length) {
            return;
        }
        left -= length;
        ByteBuf fragment = context.alloc().buffer(MAX_HEADER + length).writeByte(left == 0 ? flags : flags & ~FINAL);
        if (length < SHORT_LENGTH) {
            fragment.writeByte(MASKED | length);
        } else {
            fragment.writeByte(MASKED | SHORT_LENGTH).writeShort(length);
        }
        out.add(fragment.writeInt(mask).writeBytes(in, length));
        flags &= FINAL;
    }

    private boolean tryBegin(ByteBuf in) {
        if (in.readableBytes() < 2) {
            return false;
        }
        int second = in.getUnsignedByte(in.readerIndex() + 1);
        int size = second & LENGTH_BITS;
        int more = size == LONG_LENGTH ? Long.BYTES : size == SHORT_LENGTH ? Short.BYTES : 0;
        if ((second & MASKED) == 0) {
            throw corrupt(in, "has no mask");
        } else if (in.readableBytes() < 2 + more + Integer.BYTES) {
            return false;
        }
        flags = in.readUnsignedByte();
        in.skipBytes(1);
        long length = size == LONG_LENGTH ? in.readLong() : size == SHORT_LENGTH ? in.readUnsignedShort() : size;
        if (length < 0) {
            throw corrupt(in, "has a negative length");
        }
        left = length;
        mask = in.readInt();
        return true;
    }

    private static CorruptedFrameException corrupt(ByteBuf in, String fault) {
        in.skipBytes(in.readableBytes());
        return new CorruptedFrameException("a WebSocket frame " + fault);
    }
}

package dev.weft.fabric.openmx;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.weft.fabric.Link;
import dev.weft.fabric.openmx.internal.engine.Partner;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Packs a link's frames into messages of one Ethernet frame each, and unpacks them. Every frame follows its 16-bit
 * length, and may run on into the next messages; a length never does. So Ethernet frames are full, a lost one is resent
 * alone, and their length can grow as the path proves able to carry more.
 */
final class FrameStream {
    private static final int PREFIX_LENGTH = Short.BYTES;

    private final UnsafeBuffer prefix = new UnsafeBuffer(new byte[PREFIX_LENGTH]);
    private final Partner partner;
    private final long match;
    private final Reader reader;
    private @Nullable UnsafeBuffer assembly;
    private int assembled;
    private int missing;

    /** Takes whole frames. */
    @FunctionalInterface
    interface Reader {
        /** Returns false if no more are wanted. */
        boolean onFrame(DirectBuffer buffer, int offset, int length);
    }

    FrameStream(Partner partner, long match, Reader reader) {
        this.partner = partner;
        this.match = match;
        this.reader = reader;
    }

    boolean hasRoom(int frameLength) {
        int messageLength = partner.provenLength();
        return partner.hasRoom(Math.ceilDiv(PREFIX_LENGTH + frameLength, messageLength), messageLength);
    }

    /** Queues a frame for which there is room. */
    void write(DirectBuffer buffer, int offset, int length) {
        int messageLength = partner.provenLength();
        int spare = partner.spare(match);
        if (spare <= PREFIX_LENGTH) {
            partner.begin(match, messageLength);
            spare = messageLength;
        }
        prefix.putShort(0, (short) length, BIG_ENDIAN);
        partner.append(prefix, 0, PREFIX_LENGTH);
        int written = Math.min(length, spare - PREFIX_LENGTH);
        partner.append(buffer, offset, written);
        while (written < length) {
            int part = Math.min(length - written, messageLength);
            partner.begin(match, messageLength);
            partner.append(buffer, offset + written, part);
            written += part;
        }
    }

    /** Reads the next message. Returns false if it is not part of such a stream. */
    boolean read(DirectBuffer buffer, int offset, int length) {
        int end = offset + length;
        int at = offset;
        while (at < end) {
            if (missing == 0) {
                if (end - at <= PREFIX_LENGTH) {
                    return false;
                }
                missing = buffer.getShort(at, BIG_ENDIAN);
                assembled = 0;
                at += PREFIX_LENGTH;
                if (missing < 1 || missing > Link.MAX_FRAME_LENGTH) {
                    return false;
                }
            }
            int part = Math.min(missing, end - at);
            missing -= part;
            boolean whole = assembled == 0 && missing == 0;
            boolean wanted = whole ? reader.onFrame(buffer, at, part) : assemble(buffer, at, part);
            if (!wanted) {
                break;
            }
            at += part;
        }
        return true;
    }

    private boolean assemble(DirectBuffer buffer, int offset, int length) {
        if (assembly == null) {
            assembly = new UnsafeBuffer(new byte[Link.MAX_FRAME_LENGTH]);
        }
        assembly.putBytes(assembled, buffer, offset, length);
        assembled += length;
        return missing > 0 || reader.onFrame(assembly, 0, assembled);
    }
}

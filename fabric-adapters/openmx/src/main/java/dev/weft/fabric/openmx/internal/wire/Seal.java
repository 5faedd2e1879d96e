package dev.weft.fabric.openmx.internal.wire;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Weft's CRC32C of a frame, from the first byte of its Ethernet header to the last of its payload. It takes the place of
 * the unused checksum and padding of a medium fragment (44), and follows the {@link Packet#length} of any other packet.
 * Buffers must wrap the whole of an array or a {@link ByteBuffer}.
 */
public final class Seal {
    public static final int LENGTH = Integer.BYTES;

    private static final int IN_MEDIUM = 44;

    private final CRC32C crc = new CRC32C();

    /** Seals a packet that is not a medium fragment, and returns how long it now is. */
    public int apply(Packet packet) {
        int length = packet.length();
        packet.put32(length, of(packet, length, packet.buffer(), 0, 0));
        return length + LENGTH;
    }

    /** Seals the header of a medium fragment whose payload lies elsewhere. */
    public void apply(MessagePacket fragment, UnsafeBuffer payload, int offset) {
        fragment.put32(IN_MEDIUM, of(fragment, IN_MEDIUM, payload, offset, fragment.payloadLength()));
    }

    /** Takes a well-formed packet. */
    public boolean isIntact(Packet packet) {
        int length = packet.length();
        if (packet.type() == Packet.MEDIUM) {
            int header = MessagePacket.MEDIUM_HEADER_LENGTH;
            return packet.get32(IN_MEDIUM)
                    == of(packet, IN_MEDIUM, packet.buffer(), packet.offset() + header, length - header);
        }
        return length + LENGTH <= packet.frameLength()
                && packet.get32(length) == of(packet, length, packet.buffer(), 0, 0);
    }

    private int of(Packet packet, int headerLength, UnsafeBuffer payload, int offset, int length) {
        crc.reset();
        update(packet.buffer(), packet.offset(), headerLength);
        if (length > 0) {
            update(payload, offset, length);
        }
        return (int) crc.getValue();
    }

    private void update(UnsafeBuffer buffer, int offset, int length) {
        byte[] array = buffer.byteArray();
        if (array != null) {
            crc.update(array, offset, length);
        } else {
            crc.update(Objects.requireNonNull(buffer.byteBuffer())
                    .limit(offset + length)
                    .position(offset));
        }
    }
}

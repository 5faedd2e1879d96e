package dev.weft.fabric.openmx.internal.wire;

import java.nio.charset.StandardCharsets;

/** A query for a peer's name, or the reply. */
public final class HostPacket extends Packet {
    public static final int HEADER_LENGTH = 32;

    /** With the final NUL. Real drivers overrun a buffer on a longer one. */
    public static final int MAX_NAME_LENGTH = 80;

    private static final int NAME_LENGTH = 17;
    private static final int DESTINATION_INDEX = 18;
    private static final int MAGIC = 24;

    @Override
    public boolean isWellFormed() {
        if (frameLength() < HEADER_LENGTH) {
            return false;
        }
        int nameLength = get8(NAME_LENGTH);
        return type() == HOST_QUERY
                || (nameLength >= 1 && nameLength <= Math.min(MAX_NAME_LENGTH, frameLength() - HEADER_LENGTH));
    }

    /** How many bytes of the frame have a meaning. */
    public int length() {
        return HEADER_LENGTH + (type() == HOST_REPLY ? get8(NAME_LENGTH) : 0);
    }

    /** In a reply only. */
    public String name() {
        return buffer().getStringWithoutLengthUtf8(offset() + HEADER_LENGTH, get8(NAME_LENGTH) - 1);
    }

    public void name(String name) {
        byte[] bytes = (name + '\0').getBytes(StandardCharsets.UTF_8);
        if (bytes.length > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException("A host name must be shorter than " + MAX_NAME_LENGTH + " bytes");
        }
        put8(NAME_LENGTH, bytes.length);
        buffer().putBytes(offset() + HEADER_LENGTH, bytes);
    }

    /** The destination's index in the sender's peer table. */
    public int destinationIndex() {
        return get16(DESTINATION_INDEX);
    }

    public void destinationIndex(int value) {
        put16(DESTINATION_INDEX, value);
    }

    /** Chosen by the querier, and echoed in the reply. */
    public int magic() {
        return get32(MAGIC);
    }

    public void magic(int value) {
        put32(MAGIC, value);
    }
}

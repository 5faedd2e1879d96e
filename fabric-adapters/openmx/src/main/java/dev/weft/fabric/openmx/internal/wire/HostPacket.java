package dev.weft.fabric.openmx.internal.wire;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;

/** A query for a peer's name, or the reply. */
public final class HostPacket extends Packet {
    public static final int HEADER_LENGTH = 32;

    /** With the final NUL. Real drivers overrun a buffer on a longer one. */
    public static final int MAX_NAME_LENGTH = 80;

    private static final int NAME_LENGTH = 17;
    private static final int DESTINATION_INDEX = 18;
    private static final int MARK = 20;
    private static final int MAGIC = 24;
    private static final int BROKER_ENDPOINT = 28;

    /** As much of a name as a reply can carry. */
    public static String shorten(String name) {
        CharBuffer text = CharBuffer.wrap(name);
        StandardCharsets.UTF_8.newEncoder().encode(text, ByteBuffer.allocate(MAX_NAME_LENGTH - 1), true);
        return name.substring(0, text.position());
    }

    @Override
    public boolean isWellFormed() {
        if (frameLength() < HEADER_LENGTH) {
            return false;
        }
        int nameLength = get8(NAME_LENGTH);
        return type() == HOST_QUERY
                || (nameLength >= 1 && nameLength <= Math.min(MAX_NAME_LENGTH, frameLength() - HEADER_LENGTH));
    }

    @Override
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

    /** Says, in a reply's unused bytes, that the name is that of the Weft broker at this endpoint. */
    public void broker(int endpoint) {
        put32(MARK, WEFT_MARK);
        put8(BROKER_ENDPOINT, endpoint);
    }

    /** Negative if the reply is not a broker's. */
    public int brokerEndpoint() {
        return get32(MARK) == WEFT_MARK ? get8(BROKER_ENDPOINT) : -1;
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

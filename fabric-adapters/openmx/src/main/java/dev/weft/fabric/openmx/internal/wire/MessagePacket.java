package dev.weft.fabric.openmx.internal.wire;

/** A tiny or small message, or one fragment of a medium one. The first two read as a message of one fragment. */
public final class MessagePacket extends EndpointPacket {
    public static final int MAX_TINY_LENGTH = 32;
    public static final int MAX_SMALL_LENGTH = 128;
    public static final int MAX_FRAGMENTS = 32;

    private static final int SHORT_HEADER_LENGTH = 40;
    private static final int MEDIUM_HEADER_LENGTH = 48;
    private static final int LENGTH = 20;
    private static final int SEQNUM = 24;
    private static final int ACK = 26;
    private static final int MATCH = 28;
    private static final int SESSION = 36;
    private static final int FRAGMENT_LENGTH = 40;
    private static final int FRAGMENT_NUMBER = 42;

    /** The packet type that carries a message of this length. */
    public static int typeFor(int messageLength) {
        if (messageLength > MAX_SMALL_LENGTH) {
            return MEDIUM;
        }
        return messageLength > MAX_TINY_LENGTH ? SMALL : TINY;
    }

    /** The payload of a full fragment, as a real node built for this MTU has it. */
    public static int fragmentLengthFor(int mtu) {
        int room = mtu - MEDIUM_HEADER_LENGTH;
        return room >= 8192 ? 8192 : Math.min(room, 4096);
    }

    @Override
    public boolean isWellFormed() {
        if (frameLength() < headerLength() || payloadLength() > frameLength() - headerLength()) {
            return false;
        }
        return switch (type()) {
            case TINY -> payloadLength() <= MAX_TINY_LENGTH;
            case SMALL -> payloadLength() <= MAX_SMALL_LENGTH;
            default -> fragmentNumber() < MAX_FRAGMENTS && payloadLength() <= messageLength();
        };
    }

    public int headerLength() {
        return type() == MEDIUM ? MEDIUM_HEADER_LENGTH : SHORT_HEADER_LENGTH;
    }

    /** Where the payload starts in {@link #buffer}. */
    public int payloadOffset() {
        return offset() + headerLength();
    }

    public int payloadLength() {
        return get16(type() == MEDIUM ? FRAGMENT_LENGTH : LENGTH);
    }

    public int messageLength() {
        return type() == MEDIUM ? get32(LENGTH) : get16(LENGTH);
    }

    public int fragmentNumber() {
        return type() == MEDIUM ? get8(FRAGMENT_NUMBER) : 0;
    }

    /** Says which part of the message this packet carries. */
    public void part(int messageLength, int fragmentNumber, int payloadLength) {
        if (type() == MEDIUM) {
            put32(LENGTH, messageLength);
            put16(FRAGMENT_LENGTH, payloadLength);
            put8(FRAGMENT_NUMBER, fragmentNumber);
        } else {
            put16(LENGTH, messageLength);
        }
    }

    public int seqnum() {
        return get16(SEQNUM);
    }

    public void seqnum(int value) {
        put16(SEQNUM, value);
    }

    /** The first seqnum that the sender has not received. */
    public int ack() {
        return get16(ACK);
    }

    public void ack(int value) {
        put16(ACK, value);
    }

    public long match() {
        return get64(MATCH);
    }

    public void match(long value) {
        put64(MATCH, value);
    }

    /** The destination's session id. */
    public int session() {
        return get32(SESSION);
    }

    public void session(int value) {
        put32(SESSION, value);
    }
}

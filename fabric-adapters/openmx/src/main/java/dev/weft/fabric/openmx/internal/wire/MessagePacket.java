package dev.weft.fabric.openmx.internal.wire;

/**
 * Any packet with a seqnum. All but a medium fragment read as a message of one fragment; the payload of a rndv or a
 * notify is a {@link Rendezvous}.
 */
public final class MessagePacket extends EndpointPacket {
    public static final int MAX_TINY_LENGTH = 32;
    public static final int MAX_SMALL_LENGTH = 128;
    public static final int MAX_FRAGMENTS = 32;
    public static final int MEDIUM_HEADER_LENGTH = 48;

    private static final int SHORT_HEADER_LENGTH = 40;
    private static final int LENGTH = 20;
    private static final int SEQNUM = 24;
    private static final int ACK = 26;
    private static final int MATCH = 28;
    private static final int SESSION = 36;
    private static final int FRAGMENT_LENGTH = 40;
    private static final int FRAGMENT_NUMBER = 42;
    private static final int NOTIFY_SESSION = 20;
    private static final int NOTIFY_PAYLOAD = 24;
    private static final int NOTIFY_SEQNUM = 34;
    private static final int NOTIFY_ACK = 36;

    /** The packet type that carries a message of this length. */
    public static int typeFor(int messageLength) {
        if (messageLength > MAX_SMALL_LENGTH) {
            return MEDIUM;
        }
        return messageLength > MAX_TINY_LENGTH ? SMALL : TINY;
    }

    @Override
    public boolean isWellFormed() {
        if (frameLength() < headerLength() || frameLength() < length()) {
            return false;
        }
        return switch (type()) {
            case TINY -> payloadLength() <= MAX_TINY_LENGTH;
            case SMALL -> payloadLength() <= MAX_SMALL_LENGTH;
            case RNDV ->
                payloadLength() >= Rendezvous.LENGTH && Rendezvous.regionOffset(buffer(), payloadOffset()) == 0;
            case NOTIFY -> true;
            default -> fragmentNumber() < MAX_FRAGMENTS && payloadLength() <= messageLength();
        };
    }

    @Override
    public int length() {
        return type() == NOTIFY ? SHORT_HEADER_LENGTH : headerLength() + payloadLength();
    }

    public int headerLength() {
        return type() == MEDIUM ? MEDIUM_HEADER_LENGTH : SHORT_HEADER_LENGTH;
    }

    /** Where the payload starts in {@link #buffer}. */
    public int payloadOffset() {
        return offset() + (type() == NOTIFY ? NOTIFY_PAYLOAD : headerLength());
    }

    public int payloadLength() {
        int type = type();
        return type == NOTIFY ? Rendezvous.LENGTH : get16(type == MEDIUM ? FRAGMENT_LENGTH : LENGTH);
    }

    public int messageLength() {
        return type() == MEDIUM ? get32(LENGTH) : payloadLength();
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
        } else if (type() != NOTIFY) {
            put16(LENGTH, messageLength);
        }
    }

    public int seqnum() {
        return get16(type() == NOTIFY ? NOTIFY_SEQNUM : SEQNUM);
    }

    public void seqnum(int value) {
        put16(type() == NOTIFY ? NOTIFY_SEQNUM : SEQNUM, value);
    }

    /** The first seqnum that the sender has not received. */
    public int ack() {
        return get16(type() == NOTIFY ? NOTIFY_ACK : ACK);
    }

    public void ack(int value) {
        put16(type() == NOTIFY ? NOTIFY_ACK : ACK, value);
    }

    /** A notify has none, and reads as zero. */
    public long match() {
        return type() == NOTIFY ? 0 : get64(MATCH);
    }

    public void match(long value) {
        if (type() != NOTIFY) {
            put64(MATCH, value);
        }
    }

    /** The destination's session id. */
    public int session() {
        return get32(type() == NOTIFY ? NOTIFY_SESSION : SESSION);
    }

    public void session(int value) {
        put32(type() == NOTIFY ? NOTIFY_SESSION : SESSION, value);
    }
}

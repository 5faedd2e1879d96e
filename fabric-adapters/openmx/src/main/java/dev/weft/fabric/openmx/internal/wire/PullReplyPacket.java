package dev.weft.fabric.openmx.internal.wire;

/** One frame of a large message. */
public final class PullReplyPacket extends PullAnswerPacket {
    private static final int FRAME_NUMBER = 17;
    private static final int PAYLOAD_LENGTH = 18;
    private static final int MESSAGE_OFFSET = 20;

    @Override
    public boolean isWellFormed() {
        return frameLength() >= HEADER_LENGTH && frameLength() >= length();
    }

    @Override
    public int length() {
        return HEADER_LENGTH + payloadLength();
    }

    public void part(int frameNumber, long messageOffset, int payloadLength) {
        put8(FRAME_NUMBER, frameNumber);
        put16(PAYLOAD_LENGTH, payloadLength);
        put32(MESSAGE_OFFSET, (int) messageOffset);
    }

    /** Its lowest eight bits. */
    public int frameNumber() {
        return get8(FRAME_NUMBER);
    }

    public long messageOffset() {
        return Integer.toUnsignedLong(get32(MESSAGE_OFFSET));
    }

    /** Where the payload starts in {@link #buffer}. */
    public int payloadOffset() {
        return offset() + HEADER_LENGTH;
    }

    public int payloadLength() {
        return get16(PAYLOAD_LENGTH);
    }
}

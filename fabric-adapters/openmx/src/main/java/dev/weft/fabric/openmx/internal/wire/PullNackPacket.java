package dev.weft.fabric.openmx.internal.wire;

/** The refusal of a pull request, or "nack mcp". It has the reasons of a {@link NackPacket}, and one more. */
public final class PullNackPacket extends PullAnswerPacket {
    public static final int BAD_REGION = 4;

    private static final int REFUSED_ENDPOINT = 17;
    private static final int REASON = 19;

    @Override
    public boolean isWellFormed() {
        return frameLength() >= HEADER_LENGTH && reason() >= NackPacket.BAD_ENDPOINT && reason() <= BAD_REGION;
    }

    @Override
    public int length() {
        return HEADER_LENGTH;
    }

    public void refuse(int refusedEndpoint, int reason) {
        put8(REFUSED_ENDPOINT, refusedEndpoint);
        put8(REASON, reason);
    }

    /** Where the refused request came from. */
    public int refusedEndpoint() {
        return get8(REFUSED_ENDPOINT);
    }

    public int reason() {
        return get8(REASON);
    }
}

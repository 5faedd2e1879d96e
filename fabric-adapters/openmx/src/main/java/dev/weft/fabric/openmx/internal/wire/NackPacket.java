package dev.weft.fabric.openmx.internal.wire;

/**
 * The refusal of a message or a connect request. Open-MX does not say which session it concerns, so a late one could end
 * the next. Weft adds a mark, the session id that the refused packet bore and a {@link Seal}, in padding that real nodes
 * ignore.
 */
public final class NackPacket extends Packet {
    public static final int LENGTH = 32;
    public static final int BAD_ENDPOINT = 1;
    public static final int ENDPOINT_CLOSED = 2;
    public static final int BAD_SESSION = 3;

    private static final int REFUSING_ENDPOINT = 17;
    private static final int REASON = 19;
    private static final int REFUSED_ENDPOINT = 25;
    private static final int PEER_INDEX_AGAIN = 26;
    private static final int SEQNUM = 28;
    private static final int MARK = 32;
    private static final int REFUSED_SESSION = 36;
    private static final int MARKED_LENGTH = 40;

    @Override
    public boolean isWellFormed() {
        return frameLength() >= LENGTH && reason() >= BAD_ENDPOINT && reason() <= BAD_SESSION;
    }

    @Override
    public int length() {
        return frameLength() >= MARKED_LENGTH && get32(MARK) == WEFT_MARK ? MARKED_LENGTH : LENGTH;
    }

    public void refuse(int refusingEndpoint, int refusedEndpoint, int seqnum, int reason) {
        put8(REFUSING_ENDPOINT, refusingEndpoint);
        put8(REASON, reason);
        put8(REFUSED_ENDPOINT, refusedEndpoint);
        put16(PEER_INDEX_AGAIN, peerIndex());
        put16(SEQNUM, seqnum);
    }

    public void refusedSession(int session) {
        put32(MARK, WEFT_MARK);
        put32(REFUSED_SESSION, session);
    }

    /** False only if the nack names another session. */
    public boolean mayConcern(int session) {
        return length() == LENGTH || get32(REFUSED_SESSION) == session;
    }

    /** Where the refused packet was addressed. */
    public int refusingEndpoint() {
        return get8(REFUSING_ENDPOINT);
    }

    /** Where the refused packet came from. */
    public int refusedEndpoint() {
        return get8(REFUSED_ENDPOINT);
    }

    public int reason() {
        return get8(REASON);
    }

    public int seqnum() {
        return get16(SEQNUM);
    }
}

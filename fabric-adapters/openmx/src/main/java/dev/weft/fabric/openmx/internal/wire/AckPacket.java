package dev.weft.fabric.openmx.internal.wire;

/**
 * An explicit ack, or one of Weft's packets with the same fields under another subtype. Real nodes are never sent those.
 *
 * <p>A gap report adds a bitmap of the early messages that the receiver holds: bit n of 64-bit word w stands for seqnum
 * ack + 64 w + n. A path probe adds a fragment length and is padded like a fragment of that length; its echo is not.
 */
public final class AckPacket extends EndpointPacket {
    public static final int LENGTH = 44;
    public static final int REPORT_WORDS = 8;

    private static final int MIN_DATA_LENGTH = 16;
    private static final int PLAIN_ACK = 0x55;
    private static final int GAP_REPORT = 0x57;
    private static final int PATH_PROBE = 0x58;
    private static final int PATH_ECHO = 0x59;
    private static final int DATA_LENGTH = 20;
    private static final int SESSION = 24;
    private static final int SUBTYPE = 28;
    private static final int ACK = 30;
    private static final int SESSION_AGAIN = 32;
    private static final int ACKNUM = 36;
    private static final int ACK_AGAIN = 40;

    @Override
    public boolean isWellFormed() {
        if (frameLength() < LENGTH
                || frameLength() < length()
                || get8(DATA_LENGTH) < MIN_DATA_LENGTH
                || get32(SESSION) != get32(SESSION_AGAIN)) {
            return false;
        }
        return switch (subtype()) {
            case PLAIN_ACK, GAP_REPORT, PATH_ECHO -> true;
            case PATH_PROBE -> frameLength() >= MessagePacket.MEDIUM_HEADER_LENGTH + probedLength();
            default -> false;
        };
    }

    @Override
    public int length() {
        return switch (subtype()) {
            case GAP_REPORT -> LENGTH + REPORT_WORDS * Long.BYTES;
            case PATH_PROBE, PATH_ECHO -> LENGTH + Short.BYTES;
            default -> LENGTH;
        };
    }

    public int subtype() {
        return get8(SUBTYPE);
    }

    /** Makes this a plain ack. */
    public void acknowledge(int session, int ack, int acknum) {
        put8(DATA_LENGTH, MIN_DATA_LENGTH);
        put32(SESSION, session);
        put8(SUBTYPE, PLAIN_ACK);
        put16(ACK, ack);
        put32(SESSION_AGAIN, session);
        put32(ACKNUM, acknum);
        put16(ACK_AGAIN, ack);
    }

    /** Turns a plain ack into a gap report. */
    public void report(long[] held) {
        put8(SUBTYPE, GAP_REPORT);
        for (int word = 0; word < REPORT_WORDS; word++) {
            put64(LENGTH + word * Long.BYTES, held[word]);
        }
    }

    public boolean isGapReport() {
        return get8(SUBTYPE) == GAP_REPORT;
    }

    /** Turns a plain ack into a path probe, or into its echo. */
    public void probe(int fragmentLength, boolean isEcho) {
        put8(SUBTYPE, isEcho ? PATH_ECHO : PATH_PROBE);
        put16(LENGTH, fragmentLength);
    }

    public boolean isPathProbe() {
        return subtype() == PATH_PROBE;
    }

    public boolean isPathEcho() {
        return subtype() == PATH_ECHO;
    }

    /** In a path probe or its echo. */
    public int probedLength() {
        return get16(LENGTH);
    }

    /** One word of a gap report's bitmap. */
    public long held(int word) {
        return get64(LENGTH + word * Long.BYTES);
    }

    /** The destination's session id. */
    public int session() {
        return get32(SESSION);
    }

    /** The first seqnum that the sender has not received. */
    public int ack() {
        return get16(ACK);
    }

    /** Counts explicit acks, so that an overtaken one can be told. */
    public int acknum() {
        return get32(ACKNUM);
    }
}

package dev.weft.client.internal.stream;

/** What a member says of a message. On the wire it is its code, the i64 sequence number and an i32 of ms. */
public enum Verdict {
    /** It is done with. */
    ACK('a'),
    /** It is due again after that time. */
    WAIT('w'),
    /** It was never begun, so it is due at once and the attempt does not count. */
    RETURN('r');

    public static final int LENGTH = 1 + Long.BYTES + Integer.BYTES;

    /** The header that names the consumer, on a request whose payload is verdicts. */
    public static final String CONSUMER = "consumer";

    /** The header beside it, and the field of other requests, that tells the consumer from an earlier one of its name. */
    public static final String CONSUMER_ID = "consumerId";

    final byte code;

    Verdict(char code) {
        this.code = (byte) code;
    }

    public static Verdict of(byte code) {
        for (Verdict verdict : values()) {
            if (verdict.code == code) {
                return verdict;
            }
        }
        throw new IllegalArgumentException("There is no verdict " + code + ".");
    }
}

package dev.weft.protocol.stream;

import dev.weft.protocol.ProtocolException;

/** What a member says of a message. */
public enum Verdict {
    /** It is done with. */
    ACK(0),
    /** It has failed, and is due again after a delay. */
    RETRY(1),
    /** The work goes on, and the wait for its acknowledgement starts now. */
    WORKING(2),
    /** It was never begun, so it is due at once and the attempt does not count. */
    RETURN(3),
    /** It is done with, although it has failed. */
    TERMINATE(4);

    private static final Verdict[] BY_CODE = values();

    public final int code;

    Verdict(int code) {
        this.code = code;
    }

    public static Verdict of(long code) {
        if (code < 0 || code >= BY_CODE.length) {
            throw new ProtocolException("there is no verdict " + code);
        }
        return BY_CODE[(int) code];
    }
}

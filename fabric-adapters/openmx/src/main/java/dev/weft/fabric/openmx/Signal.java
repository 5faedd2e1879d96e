package dev.weft.fabric.openmx;

/**
 * The match info of the messages that carry links: a mark (8 bits), the kind (8), zeros (16) and a link id (32).
 * Only data messages have a payload.
 *
 * <p>The end that dials a link gives it an odd id, and the other end knows it by that id with the lowest bit cleared. So
 * the two ends never choose the same one. Each writes its own id.
 */
final class Signal {
    /** Asks for a link. */
    static final int OPEN = 1;

    /** Grants a link. */
    static final int ACCEPT = 2;

    /** The next part of a link's stream of frames. */
    static final int DATA = 3;

    /** Ends or refuses a link. */
    static final int CLOSE = 4;

    static final int KEEPALIVE = 5;

    private static final long MARK = 'W';

    private Signal() {}

    static long of(int kind, int linkId) {
        return MARK << 56 | (long) kind << 48 | Integer.toUnsignedLong(linkId);
    }

    /** Zero if the match info is not a signal. */
    static int kind(long match) {
        return match >>> 56 == MARK ? (int) (match >>> 48) & 0xFF : 0;
    }

    /** The id by which the receiver of a signal knows the link. */
    static int receiversLinkId(long match) {
        return (int) match ^ 1;
    }
}

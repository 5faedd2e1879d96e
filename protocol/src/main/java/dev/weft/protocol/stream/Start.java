package dev.weft.protocol.stream;

/**
 * Where a read or a consumer begins.
 *
 * @param value a sequence number, or a time in ms since 1970, if the origin is that
 */
public record Start(Origin origin, long value) {
    public enum Origin {
        START,
        SEQUENCE,
        TIME,
        NOW,
        /** With the newest message of each subject, and then each new one. */
        LAST_PER_SUBJECT,
        /** For a declared consumer: with the newest message that matches. */
        LAST
    }

    public static Start at(long sequence) {
        return new Start(Origin.SEQUENCE, sequence);
    }
}

package dev.weft.protocol;

/**
 * What the {@code callId} of a published message says. In a run it is that of the first message, and the numbers count up.
 *
 * <pre>
 * | number: 54 bits, from 1, or 0 if the publisher gives none | epoch: 8 bits | claimed | stored |
 * </pre>
 */
public final class MessageNumber {
    /** A stream has the message, or gets it another way, and must not capture it. */
    public static final long STORED = 1;

    /** A broker has noted the job, and would tell whoever was about to send it again. */
    public static final long CLAIMED = 2;

    private static final int EPOCH_SHIFT = 2;
    private static final int EPOCH_MASK = 0xFF;
    private static final int NUMBER_SHIFT = 10;

    private MessageNumber() {}

    /** Even, so that no client can pass for a publisher by choosing its client id. */
    public static long publisherId(long key) {
        return Digest.of(key) - 1;
    }

    /** What tells the publisher of a message from others, whether or not it numbers them. */
    public static long publisherOf(long publisherId, long callId) {
        return number(callId) == 0 ? publisherId | 1 : publisherId;
    }

    public static long callId(long number, int epoch) {
        return (number << NUMBER_SHIFT) | ((long) (epoch & EPOCH_MASK) << EPOCH_SHIFT);
    }

    public static long number(long callId) {
        return callId >>> NUMBER_SHIFT;
    }

    /** How many sessions before this one the message was sent; negative if later. Only the lowest bits tell. */
    public static int epochsBefore(long callId, int epoch) {
        return (byte) (epoch - (callId >>> EPOCH_SHIFT));
    }

    /** That of the message so many places further on in the run. */
    public static long plus(long callId, int places) {
        return number(callId) == 0 ? callId : callId + ((long) places << NUMBER_SHIFT);
    }
}

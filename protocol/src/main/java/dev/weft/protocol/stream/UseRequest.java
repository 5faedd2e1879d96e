package dev.weft.protocol.stream;

/** What is asked on {@link StreamSubjects#USE}. A stream's id of zero means whichever has the name now. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public sealed interface UseRequest {
    long streamId();

    /** Gets {@link Reply.Facts}, with the next so many consumers by name from this one on. */
    @Tag(32)
    record Describe(long streamId, String fromConsumer, int consumers) implements UseRequest {
        /** So many fit a reply. */
        public static final int MOST = 1024;
    }

    /** Gets {@link Reply.Blocks} with the message of this number, or if that is zero the newest that matches, and its number as {@code next}. That is zero if there is none. One that is too large for a reply must be read. */
    @Tag(33)
    record Get(long streamId, long sequence, String pattern) implements UseRequest {}

    /**
     * A call for many replies: {@link Reply.Opened}, and then {@link Reply.Blocks} and {@link Reply.Gap}s.
     *
     * @param until the number to end at, or one of the three constants
     * @param from for a read that goes on after a break, the number to go on at, and otherwise zero
     * @param exports whether it gets the messages that wait for their time too, and ends with an {@link Reply.Image}
     */
    @Tag(34)
    record Read(long streamId, Start start, String filter, long until, long from, boolean exports)
            implements UseRequest {
        public static final long ENDLESS = Long.MAX_VALUE;
        public static final long UNTIL_PRESENT_END = 0;
        public static final long UNTIL_CAUGHT_UP = -1;
    }

    /**
     * A call for many replies, by which a member takes part in a consumer: {@link Reply.Joined}, and then {@link Reply.Deliveries} and
     * {@link Reply.Gap}s as far as it has asked for messages.
     *
     * @param consumerId zero to make the consumer if there is none
     * @param member a random number other than zero, which lasts through breaks
     * @param session counts the member's joins
     * @param wanted as in {@link Settle}
     * @param held the messages from earlier sessions that it is still at work on. All others go back
     */
    @Tag(35)
    record Join(
            long streamId,
            String consumer,
            long consumerId,
            Start start,
            String filter,
            boolean byKey,
            long member,
            int session,
            long ackWaitMs,
            long wanted,
            long[] held)
            implements UseRequest {}

    /**
     * Tells what has become of messages, in four arrays of one length, and gets {@link Reply.Settled} once that is on disk.
     *
     * @param wanted how many messages this session may have been sent in all
     * @param verdicts the {@linkplain Verdict#code codes}
     * @param delaysMs for a retry
     */
    @Tag(36)
    record Settle(
            long streamId,
            String consumer,
            long consumerId,
            long member,
            int session,
            long wanted,
            long[] sequences,
            long[] attempts,
            long[] verdicts,
            long[] delaysMs)
            implements UseRequest {}

    /** Ends a member's part. All that it has been sent goes back, but for the messages that it is at work on. */
    @Tag(37)
    record Leave(long streamId, String consumer, long consumerId, long member, long[] held) implements UseRequest {}
}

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

    /** Gets {@link Reply.Blocks} with the message of this number, or if that is zero the newest that matches, and its number as {@code next}. That is zero if there is none. One that is too large for a reply must be read.
     *
     * @param orNext whether it gets the first that matches from that number on
     * @param fromMs unless it is zero, this time takes the place of that number
     * @param isDirect whether the stream must allow what JetStream calls a direct get
     */
    @Tag(33)
    record Get(long streamId, long sequence, String pattern, boolean orNext, long fromMs, boolean isDirect)
            implements UseRequest {
        public Get(long streamId, long sequence, String pattern) {
            this(streamId, sequence, pattern, false, 0, false);
        }
    }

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
     * @param lastGap as in {@link Settle}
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
            long[] held,
            long lastGap)
            implements UseRequest {}

    /**
     * Tells what has become of messages, in four arrays of one length, and gets {@link Reply.Settled} once that is on disk.
     *
     * @param wanted how many messages this session may have been sent in all
     * @param verdicts the {@linkplain Verdict#code codes}
     * @param delaysMs for a retry
     * @param lastGap the id of the last {@link Reply.Gap} that the member has reported to its application, or zero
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
            long[] delaysMs,
            long lastGap)
            implements UseRequest {}

    /** Ends a member's part. All that it has been sent goes back, but for the messages that it is at work on. */
    @Tag(37)
    record Leave(long streamId, String consumer, long consumerId, long member, long[] held, long lastGap)
            implements UseRequest {}

    /**
     * A call for many replies, which takes some of a consumer's messages: {@link Reply.Pulled}, {@link Reply.Idle} and {@link Reply.Gap}s, and then {@link Reply.Ended}. One for a push consumer begins with {@link Reply.Bound}.
     *
     * @param token a random number, for {@link Stop}
     * @param subject for a push consumer, with {@code group}: what the client subscribes to. Otherwise empty
     * @param maxBytes as a NATS client counts them, or zero
     * @param waitNs zero for no end
     * @param takesWhatIsThere whether it ends when no more is there, and waits only for a first message, if at all
     */
    @Tag(38)
    record Pull(
            long streamId,
            String consumer,
            long token,
            String subject,
            String group,
            long count,
            long maxBytes,
            long waitNs,
            boolean takesWhatIsThere,
            long heartbeatNs)
            implements UseRequest {}

    /**
     * Like {@link Settle}, for messages that were pulled. It may come from any client, and gets {@link Reply.Done}.
     *
     * @param reason for those that it {@linkplain Verdict#TERMINATE terminates}
     * @param isAwaited whether a client waits to hear that it is on disk
     */
    @Tag(39)
    record Acknowledge(
            long streamId,
            String consumer,
            long[] sequences,
            long[] attempts,
            long[] verdicts,
            long[] delaysNs,
            String reason,
            boolean isAwaited)
            implements UseRequest {}

    /**
     * Gets {@link Reply.State}.
     *
     * @param countsSubjects whether it wants their number
     * @param subjects a filter for those to list, from the one that has {@code offset} before it; or empty
     */
    @Tag(40)
    record Inspect(long streamId, boolean countsSubjects, String subjects, int offset, boolean listsDeleted)
            implements UseRequest {}

    /** Gets {@link Reply.Consumers} with that of this name. With none, it gets a page of all from this offset on, or of their names alone. */
    @Tag(41)
    record ListConsumers(long streamId, String name, int offset, boolean namesOnly) implements UseRequest {
        public static final int MOST = 32;
        public static final int MOST_NAMES = 1024;
    }

    /**
     * Makes or changes a consumer, and gets {@link Reply.Consumers} with it. To declare a durable one that is there already is always allowed.
     *
     * @param isAwaited whether the client subscribes to the subject that it pushes to
     */
    @Tag(42)
    record Declare(
            long streamId,
            String consumer,
            String filter,
            boolean byKey,
            ConsumerConfig config,
            boolean mayMake,
            boolean mayChange,
            boolean isAwaited)
            implements UseRequest {}

    /** Removes a consumer, and gets {@link Reply.Done}. */
    @Tag(43)
    record Dismiss(long streamId, String consumer) implements UseRequest {}

    /** Ends a pull behind what that has been sent, and then gets {@link Reply.Done}. */
    @Tag(44)
    record Stop(long streamId, String consumer, long token) implements UseRequest {}
}

package dev.weft.protocol.stream;

/** What is asked on {@link StreamSubjects#MANAGE}. Each gets {@link Reply.Done}, and does no harm if it comes twice. */
public sealed interface ManageRequest {
    /** A request whose first two headers are these is no record. It has a message for that consumer alone, with its headers behind the two. */
    String REDRIVE_CONSUMER = ":consumer";

    String REDRIVE_SUBJECT = ":subject";

    long streamId();

    /**
     * Changes the settings that the stream had in this edition. The answer is 1, or 0 if it has a later one.
     *
     * @param mayDrop if false, it is refused if messages would go at once
     */
    @Tag(48)
    record Edit(long streamId, long edition, StreamConfig config, boolean mayDrop) implements ManageRequest {}

    /** Deletes the messages that match, from one number up to another, but for so many of the newest. If that is all from zero on, those who have yet to read them get a gap. The answer has their count. */
    @Tag(49)
    record Purge(long streamId, String filter, long from, long until, long keep) implements ManageRequest {
        public Purge(long streamId, String filter, long from, long until) {
            this(streamId, filter, from, until, 0);
        }
    }

    @Tag(50)
    record Remove(long streamId) implements ManageRequest {}

    @Tag(51)
    record RemoveConsumer(long streamId, String consumer, long consumerId) implements ManageRequest {}

    @Tag(52)
    record PauseConsumer(long streamId, String consumer, boolean isPaused) implements ManageRequest {}

    /** The token is random, and tells a repeat. */
    @Tag(53)
    record ResetConsumer(long streamId, String consumer, Start start, long token) implements ManageRequest {}

    /** Gives a stream that is being restored the next of its blocks. */
    @Tag(54)
    record Load(long streamId, Bytes blocks) implements ManageRequest {}

    /** Gives it a piece of its {@link Reply.Image}. The last opens it. */
    @Tag(55)
    record LoadImage(long streamId, Reply.Image piece) implements ManageRequest {}

    /** Is answered as that request is, but may change and remove any consumer. */
    @Tag(56)
    record AsManager(UseRequest request) implements ManageRequest {
        @Override
        public long streamId() {
            return request.streamId();
        }
    }

    /** From a store that has failed to capture messages. A repeat is counted again. */
    @Tag(57)
    record AddGaps(long streamId, long count) implements ManageRequest {}
}

package dev.weft.protocol.stream;

import java.util.List;

/** What a store answers, unless it is a {@link Refusal} or the answer to a {@link PutBatch}. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public sealed interface Reply {
    @Tag(96)
    record Done(long value) implements Reply {}

    @Tag(97)
    record Facts(StreamFacts facts) implements Reply {}

    @Tag(98)
    record Names(List<String> names) implements Reply {}

    /** What to ask for again after a break. */
    @Tag(99)
    record Opened(long streamId, Start start, long from, long until) implements Reply {}

    /** A large message may span several. After a break the read goes on at {@code next}. */
    @Tag(100)
    record Blocks(long next, Bytes blocks) implements Reply {}

    /**
     * The messages before {@code next} are missing: damaged, or else dropped by retention.
     *
     * @param id zero in a read. A member confirms the gap with it, and gets nothing more until then
     */
    @Tag(101)
    record Gap(long next, boolean isDamage, String detail, long id) implements Reply {
        public Gap withId(long other) {
            return new Gap(next, isDamage, detail, other);
        }
    }

    /** A piece of all that a stream has besides its messages, such as its consumers. Only a store reads it. */
    @Tag(102)
    record Image(int offset, int total, Bytes piece) implements Reply {
        public boolean isLast() {
            return offset + piece.length() == total;
        }
    }

    /** The token changes when the consumer is reset. */
    @Tag(103)
    record Joined(long streamId, long consumerId, long resetToken) implements Reply {}

    /** It has the attempt of each message that ends in these blocks. */
    @Tag(104)
    record Deliveries(long[] attempts, Bytes blocks) implements Reply {}

    /** The places of the verdicts that had no effect, because the message has gone to another attempt. */
    @Tag(105)
    record Settled(long[] stale) implements Reply {}

    /**
     * Like {@link Deliveries}, for a pull.
     *
     * @param delivery the number of the first of these
     * @param pending for each, how many that match it has then never sent
     *
     */
    @Tag(106)
    record Pulled(long delivery, long[] attempts, long[] pending, boolean needsAcks, boolean headersOnly, Bytes blocks)
            implements Reply {}

    /** A heartbeat. */
    @Tag(107)
    record Idle(ConsumerStatus.Place delivered) implements Reply {}

    @Tag(108)
    record Bound(ConsumerConfig.Push push, ConsumerStatus.Place delivered) implements Reply {}

    /** The limit is the consumer's, if the pull has gone beyond one. */
    @Tag(109)
    record Ended(Why why, long limit) implements Reply {
        public enum Why {
            EXPIRED,
            EMPTY,
            FILLED,
            /** The next message does not fit its bytes. */
            NO_FIT,
            OVER_COUNT,
            OVER_BYTES,
            OVER_WAIT,
            TOO_MANY,
            /** The consumer pushes and was pulled, or does not push to that subscriber. */
            MISMATCH,
            STOPPED
        }
    }

    /**
     * What a stream holds.
     *
     * @param subjects how many the messages have. In a large stream that may be some seconds old
     * @param matching how many of those match the filter, of which {@code names} has a page, and {@code counts} the messages of each
     * @param deleted the first of the messages that are gone, behind the oldest that is there
     */
    @Tag(110)
    record State(
            StreamFacts facts,
            long createdMs,
            long firstMs,
            long lastMs,
            int consumers,
            long subjects,
            long matching,
            List<String> names,
            long[] counts,
            long[] deleted)
            implements Reply {}

    /** It has a page of the names or of the consumers. */
    @Tag(111)
    record Consumers(int total, List<String> names, List<ConsumerStatus> consumers) implements Reply {}

    /**
     * For a {@link PutBatch#JETSTREAM} batch. The messages that it has added have the numbers from {@code first} on, and the others are repeats.
     *
     * @param results empty if it has added all
     *
     * @param isLimitedByCount whether that, and not its size, is what can make the stream full
     */
    @Tag(112)
    record Stored(String stream, boolean isSilent, boolean isLimitedByCount, long first, long[] results)
            implements Reply {}
}

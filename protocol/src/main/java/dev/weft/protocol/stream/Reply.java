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

    /** The messages before {@code next} are missing: damaged, or else dropped by retention. */
    @Tag(101)
    record Gap(long next, boolean isDamage, String detail) implements Reply {}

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
}

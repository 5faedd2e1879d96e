package dev.weft.streams.state;

import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Tag;

/**
 * A change that a stream's leader has worked out, as its journal keeps it. Applying a row of them again, from any earlier point to the end,
 * leads to the same state. An entry of a journal is the byte {@link #FORMAT}, and commands that take effect all or not at all.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public sealed interface Command {
    int FORMAT = 2;

    long stream();

    /** Makes a stream, or changes one whose settings are of an earlier edition. */
    @Tag(1)
    record Configure(Settings settings) implements Command {
        @Override
        public long stream() {
            return settings.id();
        }
    }

    /** One that has moved lives on elsewhere. */
    @Tag(2)
    record Remove(long stream, boolean hasMoved) implements Command {}

    /**
     * Stores messages, of which there may be none.
     *
     * @param from with {@code until}, the stream's next sequence number before and after
     * @param batch what the producer is told, if it has an id
     */
    @Tag(3)
    record Append(long stream, long from, long until, Producers.Outcome batch, Bytes blocks) implements Command {}

    /**
     * Deletes messages, given as a {@link SequenceSet}.
     *
     * @param droppedBefore unless it is zero, whoever has yet to read the messages before this one is told of a gap
     * @param isOrdered whether somebody has asked for it. The disk is then given back at once, and dropped ids are forgotten
     */
    @Tag(4)
    record Delete(long stream, byte[] sequences, long droppedBefore, boolean isOrdered) implements Command {}

    /** The wall clock has been corrected, when the stream's next number was this. */
    @Tag(5)
    record SetClock(long stream, long next, Timeline timeline, long lastTimeMs) implements Command {}

    /** Makes a consumer, or replaces all of its state. */
    @Tag(6)
    record PutConsumer(long stream, ConsumerState.Saved consumer) implements Command {}

    @Tag(7)
    record RemoveConsumer(long stream, String name) implements Command {}

    @Tag(8)
    record Advance(long stream, String name, ConsumerState.Progress progress) implements Command {}

    /** Ends a restore or a move. */
    @Tag(9)
    record Adopt(Settings settings, Image image) implements Command {
        @Override
        public long stream() {
            return settings.id();
        }
    }

    /** The stream has now had so many gaps in capture. */
    @Tag(10)
    record CountGaps(long stream, long total) implements Command {}
}

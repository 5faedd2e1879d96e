package dev.weft.streams.log;

/** Which messages a stream has not deleted. */
public interface KeptMessages {
    /** The first from this number on, or {@link SequenceSet#NONE}. */
    long nextKept(long sequence);

    /** A copy of those from one number up to another. */
    SequenceSet keptBetween(long from, long until);

    default boolean isKept(long sequence) {
        return nextKept(sequence) == sequence;
    }
}

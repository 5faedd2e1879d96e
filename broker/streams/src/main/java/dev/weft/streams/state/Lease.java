package dev.weft.streams.state;

/** A message that a consumer has given out, or is about to. */
public final class Lease {
    public final long sequence;
    public int attempts;

    /** The member that holds it, or zero. */
    public long member;

    /** A hash of its key, or zero if that has not been worked out. */
    public long key;

    /** Whether its member has said that it has begun it. */
    public boolean isBegun;

    /** Only the leader has this, and its successor does without. */
    public long dueNs;

    /** Likewise: the number of its first delivery, or zero. */
    public long delivery;

    Lease(long sequence) {
        this.sequence = sequence;
    }
}

package dev.weft.broker.internal.flow;

import dev.weft.protocol.Intake;
import dev.weft.protocol.Wire;
import org.agrona.collections.Long2ObjectHashMap;

/** What one sender has been told to hold back. A subclass tells it, in its own protocol. */
public abstract class PublisherCredit {
    /** What a large message counts for at least, so that ignoring a hold with those is found out too. */
    static final int LARGE_COST = Wire.MAX_COST;

    final String name;
    final boolean isPeer;

    /** What it may have sent before it heard of a hold: an allowance, and the large messages that were offered under it or before it. */
    final long firstSlack;

    final Long2ObjectHashMap<Holds.Told> told = new Long2ObjectHashMap<>();
    long lastHoldId;
    boolean startsSlowly;
    boolean hasSent;

    protected PublisherCredit(String name, boolean isPeer, Intake intake) {
        this.name = name;
        this.isPeer = isPeer;
        firstSlack = 2L * Math.max(intake.window(), intake.growth().maxSize()) + 2L * Wire.MAX_TRANSFERS * LARGE_COST;
    }

    public final boolean startsSlowly() {
        return startsSlowly;
    }

    /** From now on it may send this much that matches, and one message at least unless that is zero. */
    protected abstract void hold(long holdId, int permit, byte[] pattern);

    protected abstract void release(long holdId);

    protected abstract void slowStart(boolean on);

    protected abstract boolean lastSentTo(byte[] pattern);
}

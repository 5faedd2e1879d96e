package dev.weft.broker.internal;

import dev.weft.protocol.Wire;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.ObjectHashSet;
import org.jspecify.annotations.Nullable;

/**
 * Watches an outlet's backlog of small messages or of large ones, and holds the patterns that feed it from a high mark until it is back at a low one.
 *
 * <p>A slow subscriber needs minutes to get there. So that its publishers do not stand still and then burst, a hold
 * that lasts hands out permits, tick by tick, for as much as keeps the backlog level. They then run at its pace.
 */
final class Congestion {
    /** Every sender gets the whole permit, so it is small. A subscriber that needs more soon reaches the low mark. */
    private static final int MAX_PERMIT = 64 * 1024;

    /** For this long, a rise may be the effect of a permit, and following it would let the backlog creep up. */
    private static final int PERMIT_EFFECT_TICKS = 10;

    private final Holds holds;
    private final Holds.Holder holder;
    private final long highMark;
    private final boolean holdsPeers;
    private final List<Holds.Hold> held = new ArrayList<>(0);

    /** The interests that are held. Most outlets never hold any, and so have no set. */
    private @Nullable ObjectHashSet<Interest> interests;

    private long level;
    private long steadyLoad;
    private long lastLoad;
    private long ticksSincePermit = PERMIT_EFFECT_TICKS;
    private boolean drained;
    private boolean mayHold = true;

    Congestion(Holds holds, Holds.Holder holder, long highMark, boolean holdsPeers) {
        this.holder = holder;
        this.holds = holds;
        this.highMark = highMark;
        this.holdsPeers = holdsPeers;
    }

    boolean isHolding() {
        return !held.isEmpty();
    }

    /** Nobody is held for a receiver that is away. */
    void holdPublishers(boolean holding) {
        mayHold = holding;
        if (!holding) {
            releaseAll();
        }
    }

    void onEnqueued(KeptMessage message, @Nullable Interest interest) {
        level += weight(message);
        if (level <= highMark || interest == null || !mayHold) {
            return;
        }
        if (interests == null) {
            interests = new ObjectHashSet<>();
        }
        if (interests.add(interest)) {
            held.add(holds.place(interest.pattern, holdsPeers, holder));
        }
    }

    void onDequeued(KeptMessage message) {
        level -= weight(message);
        drained = true;
        if (level <= highMark * 5 / 8 && isHolding()) {
            releaseAll();
        }
    }

    void onCredit() {
        drained = true;
    }

    /**
     * Hands out a permit if one is due.
     *
     * @param overdraft what the last run took beyond the subscriber's credit. Runs leave the backlog whole, and counting
     *     this makes it fall message by message all the same.
     */
    void tick(long overdraft) {
        long load = level + Math.min(overdraft, Wire.MAX_COST);
        ticksSincePermit++;
        if (isHolding() && load > Math.max(steadyLoad, lastLoad) && ticksSincePermit > PERMIT_EFFECT_TICKS) {
            steadyLoad = load; // what was already on its way when the hold began is still coming in
        } else if (drained && load < steadyLoad) {
            ticksSincePermit = 0;
            int permit = (int) Math.min(MAX_PERMIT, steadyLoad - load);
            for (int i = 0; i < held.size(); i++) {
                held.get(i).permit(permit);
            }
        }
        drained = false;
        lastLoad = isHolding() ? load : 0;
    }

    private void releaseAll() {
        for (int i = 0; i < held.size(); i++) {
            holds.release(held.get(i));
        }
        held.clear();
        if (interests != null) {
            interests.clear();
        }
        steadyLoad = 0;
        lastLoad = 0;
        ticksSincePermit = PERMIT_EFFECT_TICKS;
    }

    /** One large message alone holds nobody, so that its pattern keeps flowing while it travels; two do. */
    private long weight(KeptMessage message) {
        return message.cost + Math.min(message.largeLength(), highMark / 2);
    }
}

package dev.weft.broker.internal.flow;

import dev.weft.protocol.Wire;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.ObjectHashSet;
import org.jspecify.annotations.Nullable;

/**
 * Watches a queue's backlog, and holds the patterns that feed it from a high mark until it is back at a low one.
 *
 * <p>A slow subscriber needs minutes to get there. So that its publishers do not stand still and then burst, a hold
 * that lasts hands out permits, tick by tick, for as much as keeps the backlog level. They then run at its pace.
 */
public final class Congestion {
    /** Every sender gets the whole permit, so it is small. A subscriber that needs more soon reaches the low mark. */
    private static final int MAX_PERMIT = 64 * 1024;

    /** A permit lets one message pass however small it is, so many patterns take turns instead of sharing it. */
    private static final int LEAST_SHARE = 1024;

    private static final int LEAST_HIGH_MARK = 1024;

    /** For this long, a rise may be the effect of a permit, and following it would let the backlog creep up. */
    private static final int PERMIT_EFFECT_TICKS = 10;

    private final Holds holds;
    private final Holds.Holder holder;
    private final Backlogs backlogs;
    private final boolean isPooled;
    private final boolean holdsPeers;
    private final List<Holds.Hold> held = new ArrayList<>(0);

    /** The patterns that are held, each the very array of an interest. Most queues never hold any, and so have no set. */
    private @Nullable ObjectHashSet<byte[]> patterns;

    private long level;
    private int turn;
    private long lowMark;
    private long takenTick;
    private long taken;
    private long takenBefore;
    private long steadyLoad;
    private long lastLoad;
    private long ticksSincePermit = PERMIT_EFFECT_TICKS;
    private boolean drained;
    private boolean mayHold = true;

    /**
     * Watches one queue.
     *
     * @param isPooled whether there may be any number of such queues, which then share {@link Backlogs} */
    public Congestion(Holds holds, Holds.Holder holder, boolean isPooled, boolean holdsPeers) {
        this.holder = holder;
        this.holds = holds;
        backlogs = holds.backlogs;
        this.isPooled = isPooled;
        this.holdsPeers = holdsPeers;
    }

    public boolean isHolding() {
        return !held.isEmpty();
    }

    /** Nobody is held for a receiver that is away. */
    public void holdPublishers(boolean holding) {
        if (holding == mayHold) {
            return;
        }
        if (isPooled) {
            backlogs.add(holding ? pooled() : -pooled());
        }
        mayHold = holding;
        releaseAll();
    }

    /** Returns whether the message holds its publishers. With no pattern it holds nobody. */
    @SuppressWarnings("UndefinedEquals") // each interest has its own array
    public boolean onEnqueued(QueuedMessage message, byte @Nullable [] pattern) {
        change(weight(message));
        if (pattern == null || !mayHold || level <= highMark()) {
            return false;
        }
        if (patterns == null) {
            patterns = new ObjectHashSet<>();
        }
        if (patterns.add(pattern)) {
            lowMark = highMark() * 5 / 8;
            held.add(holds.place(pattern, holdsPeers, holder));
        }
        return true;
    }

    public void onDequeued(QueuedMessage message) {
        change(-weight(message));
        drained = true;
        if (level <= lowMark && isHolding()) {
            releaseAll();
        }
    }

    /** The receiver has taken so much. */
    public void onTaken(long bytes) {
        drained = true;
        countTicks();
        taken += bytes;
    }

    /**
     * Hands out a permit if one is due.
     *
     * @param overdraft what the last run took beyond the subscriber's credit. Runs leave the backlog whole, and counting
     *     this makes it fall message by message all the same.
     */
    public void tick(long overdraft) {
        long load = level + Math.min(overdraft, Wire.MAX_COST);
        ticksSincePermit++;
        if (isHolding() && load > Math.max(steadyLoad, lastLoad) && ticksSincePermit > PERMIT_EFFECT_TICKS) {
            steadyLoad = load; // what was already on its way when the hold began is still coming in
        } else if (drained && load < steadyLoad) {
            ticksSincePermit = 0;
            sharePermit((int) Math.min(MAX_PERMIT, steadyLoad - load));
        }
        drained = false;
        lastLoad = isHolding() ? load : 0;
    }

    /** However little is free, a receiver may have waiting what it takes in about 10 ms. */
    private long highMark() {
        if (!isPooled || backlogs.free() >= backlogs.highMark) {
            return backlogs.highMark;
        }
        countTicks();
        return Math.min(
                backlogs.highMark,
                Math.max(Math.max(LEAST_HIGH_MARK, backlogs.free()), Math.max(taken, takenBefore) / 8));
    }

    private void countTicks() {
        if (takenTick != holds.ticks()) {
            takenBefore = takenTick + 1 == holds.ticks() ? taken : 0;
            taken = 0;
            takenTick = holds.ticks();
        }
    }

    private void change(long bytes) {
        long before = pooled();
        level += bytes;
        if (isPooled && mayHold) {
            backlogs.add(pooled() - before);
        }
    }

    /** What a group has kept while it had no member can be far more, and must not shrink the share of all others. */
    private long pooled() {
        return Math.min(level, 2 * backlogs.highMark);
    }

    private void sharePermit(int bytes) {
        int shares = Math.min(held.size(), Math.max(1, bytes / LEAST_SHARE));
        for (int i = 0; i < shares; i++) {
            turn = (turn + 1) % held.size();
            held.get(turn).permit(bytes / shares);
        }
    }

    private void releaseAll() {
        for (int i = 0; i < held.size(); i++) {
            holds.release(held.get(i));
        }
        held.clear();
        if (patterns != null) {
            patterns.clear();
        }
        steadyLoad = 0;
        lastLoad = 0;
        ticksSincePermit = PERMIT_EFFECT_TICKS;
    }

    /** One large message alone holds nobody, so that its pattern keeps flowing while it travels; two do. */
    private long weight(QueuedMessage message) {
        return message.cost + Math.min(message.largeLength(), backlogs.highMark / 2);
    }
}

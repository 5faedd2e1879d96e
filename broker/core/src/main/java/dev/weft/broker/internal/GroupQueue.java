package dev.weft.broker.internal;

import java.util.ArrayDeque;

/**
 * The jobs that wait for one group at this broker, and the gaps between them. What members have given back goes first. Then this broker's
 * own publishers and its peers take turns.
 */
final class GroupQueue {
    final RunQueue returned;
    final RunQueue own;
    final RunQueue arrived;

    private final Interest interest;
    private final Congestion ownCongestion;
    private final Congestion arrivedCongestion;

    /** Each is due once so many jobs have left. */
    private final ArrayDeque<Long> gaps = new ArrayDeque<>(0);

    private boolean ownTurn;
    private long dispatched;

    GroupQueue(Hub hub, Holds.Holder holder, Interest interest) {
        this.interest = interest;
        ownCongestion = new Congestion(hub.holds, holder, hub.budget.highMark(), false);
        arrivedCongestion = new Congestion(hub.holds, holder, hub.budget.highMark(), true);
        returned = new RunQueue(hub.store, run -> {});
        own = new RunQueue(hub.store, ownCongestion::onDequeued);
        arrived = new RunQueue(hub.store, arrivedCongestion::onDequeued);
    }

    long waiting() {
        return returned.messages() + own.messages() + arrived.messages();
    }

    long queuedBytes() {
        return returned.cost() + own.cost() + arrived.cost();
    }

    long dispatched() {
        return dispatched;
    }

    boolean isHolding() {
        return ownCongestion.isHolding() || arrivedCongestion.isHolding();
    }

    void holdPublishers(boolean holding) {
        ownCongestion.holdPublishers(holding);
        arrivedCongestion.holdPublishers(holding);
    }

    void add(KeptMessage run, boolean fromPeer) {
        (fromPeer ? arrived : own).add(run);
        (fromPeer ? arrivedCongestion : ownCongestion).onEnqueued(run, interest);
    }

    /** The one whose turn it is. */
    RunQueue next() {
        if (!returned.isEmpty()) {
            return returned;
        }
        return arrived.isEmpty() || (ownTurn && !own.isEmpty()) ? own : arrived;
    }

    void onDispatched(RunQueue from) {
        dispatched++;
        ownTurn = !from.equals(own);
        ownCongestion.onCredit();
    }

    /** Puts a gap behind the jobs that wait. */
    void addGap() {
        long place = dispatched + waiting();
        if (gaps.isEmpty() || gaps.getLast() != place) {
            gaps.add(place);
        }
    }

    boolean hasGaps() {
        return !gaps.isEmpty();
    }

    /** Removes the gaps that no job is ahead of, and returns whether there were any. */
    boolean pollGaps() {
        return !gaps.isEmpty() && gaps.removeIf(place -> place <= dispatched || waiting() == 0);
    }

    void tick() {
        ownCongestion.tick(-own.costTakenOfFirstRun());
        arrivedCongestion.tick(0);
    }
}

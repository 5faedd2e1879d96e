package dev.weft.broker.internal.group;

import dev.weft.broker.internal.flow.Congestion;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.flow.RunQueue;
import dev.weft.broker.internal.routing.Interest;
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

    GroupQueue(MessagePool messages, Holds holds, Holds.Holder holder, Interest interest) {
        this.interest = interest;
        ownCongestion = new Congestion(holds, holder, true, false);
        arrivedCongestion = new Congestion(holds, holder, true, true);
        returned = new RunQueue(messages, run -> {});
        own = new RunQueue(messages, ownCongestion::onDequeued);
        arrived = new RunQueue(messages, arrivedCongestion::onDequeued);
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

    void add(QueuedMessage run, boolean fromPeer) {
        (fromPeer ? arrived : own).add(run);
        (fromPeer ? arrivedCongestion : ownCongestion).onEnqueued(run, interest.pattern);
    }

    /** The one whose turn it is. */
    RunQueue next() {
        if (!returned.isEmpty()) {
            return returned;
        }
        return arrived.isEmpty() || (ownTurn && !own.isEmpty()) ? own : arrived;
    }

    void onDispatched(RunQueue from, int cost) {
        dispatched++;
        ownTurn = !from.equals(own);
        (from.equals(arrived) ? arrivedCongestion : ownCongestion).onTaken(cost);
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

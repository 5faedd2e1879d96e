package dev.weft.broker.internal.session;

import dev.weft.broker.LatencyListener;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.MemoryBudget;
import dev.weft.broker.internal.stats.Counters;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.NanoClock;

/** What the send queues of one broker have in common, and those in which messages wait. The others cost a tick nothing. */
public final class SendQueues {
    private static final int MAX_SPARE_TRANSFER_QUEUES = 256;

    final MemoryBudget budget;
    final Holds holds;
    final Counters counters;
    final LatencyListener latencies;
    final NanoClock clock;

    private final List<SendQueue> backlogged = new ArrayList<>();
    private final ArrayDeque<TransferQueue> spares = new ArrayDeque<>();

    public SendQueues(MemoryBudget budget, Holds holds, Counters counters, LatencyListener latencies, NanoClock clock) {
        this.budget = budget;
        this.holds = holds;
        this.counters = counters;
        this.latencies = latencies;
        this.clock = clock;
    }

    /** With those that have emptied since the last tick. */
    public List<SendQueue> backlogged() {
        return backlogged;
    }

    /** Whether nothing waits, but for ends that are silent. */
    public boolean areEmpty() {
        return backlogged.stream().allMatch(queue -> queue.isEmpty() || queue.endpoint.isSilent());
    }

    public void tick() {
        backlogged.removeIf(queue -> {
            queue.isBacklogged = !queue.isEmpty();
            queue.hasHeld &= queue.isBacklogged;
            queue.tick();
            return !queue.isBacklogged;
        });
    }

    void onEnqueued(SendQueue queue) {
        if (!queue.isBacklogged) {
            queue.isBacklogged = true;
            backlogged.add(queue);
        }
    }

    TransferQueue obtainTransferQueue() {
        return spares.isEmpty() ? new TransferQueue() : spares.removeLast();
    }

    void recycle(TransferQueue empty) {
        if (spares.size() < MAX_SPARE_TRANSFER_QUEUES) {
            spares.add(empty);
        }
    }
}

package dev.weft.broker.internal.lane;

import dev.weft.broker.LatencyListener;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.protocol.lane.RingKeeper;
import java.util.function.LongConsumer;

/** Adds what passes a lane to the broker's totals, tick by tick, and sees when the lane is idle or a reader lags. */
final class LaneMeter {
    /** A reader lags if it has not read what was written this many ticks ago. */
    private static final int LAG_TICKS = 3;

    private final RingKeeper keeper;
    private final LanePlan plan;
    private final Counters counters;
    private final Counters.Traffic traffic;
    private final LongConsumer onLatency;
    private final long[] messagesRead;
    private final long[] bytesRead;

    /** At the latest tick and those before it. */
    private final long[] messagesWritten = new long[LAG_TICKS + 1];

    private long bytesWritten;
    private int quietTicks;

    LaneMeter(RingKeeper keeper, LanePlan plan, Counters counters, LatencyListener latencies) {
        this.keeper = keeper;
        this.plan = plan;
        this.counters = counters;
        traffic = plan.writer().traffic();
        onLatency = latencyNs -> latencies.onDelivery(traffic.fabric(), latencyNs);
        messagesRead = new long[plan.readers().size()];
        bytesRead = new long[messagesRead.length];
    }

    void tick() {
        long messages = Math.max(0, keeper.messagesWritten() - messagesWritten[0]);
        long bytes = Math.max(0, keeper.bytesWritten() - bytesWritten);
        System.arraycopy(messagesWritten, 0, messagesWritten, 1, LAG_TICKS);
        messagesWritten[0] += messages;
        bytesWritten += bytes;
        if (!plan.isShared()) {
            traffic.in().count(messages, bytes);
            plan.writer().messagesIn += messages;
        }
        quietTicks = BusyRoutes.points(messages, bytes) < BusyRoutes.BUSY / 4 ? quietTicks + 1 : 0;
        for (int slot = 0; slot < messagesRead.length; slot++) {
            messages = Math.max(0, keeper.messagesRead(slot) - messagesRead[slot]);
            bytes = Math.max(0, keeper.bytesRead(slot) - bytesRead[slot]);
            messagesRead[slot] += messages;
            bytesRead[slot] += bytes;
            plan.readers().get(slot).sendQueue().countDelivered(messages, bytes);
            counters.countLaneMessages(messages);
            keeper.pollLatencies(slot, onLatency);
        }
    }

    int quietTicks() {
        return quietTicks;
    }

    boolean hasLaggard() {
        for (long read : messagesRead) {
            if (read < messagesWritten[LAG_TICKS]) {
                return true;
            }
        }
        return false;
    }
}

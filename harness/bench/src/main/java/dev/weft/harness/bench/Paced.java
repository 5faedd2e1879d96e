package dev.weft.harness.bench;

import java.util.BitSet;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;
import org.agrona.concurrent.NanoClock;

/**
 * A run at a fixed rate. A request is sent when it is due, whatever has been answered, and its trip is timed from then,
 * so a stall counts against every request that it delays.
 */
final class Paced implements LongConsumer {
    private final Histogram trips = Tally.histogram();
    private final BitSet answered;
    private final NanoClock clock;
    private final Consumer<Tally> onEnd;
    private final long intervalNs;
    private final long startNs;
    private final int untimed;
    private final int total;
    private int replies;

    Paced(int perSecond, long leadInNs, long durationNs, NanoClock clock, Consumer<Tally> onEnd) {
        this.clock = clock;
        this.onEnd = onEnd;
        this.intervalNs = 1_000_000_000L / perSecond;
        this.untimed = Math.toIntExact(leadInNs / intervalNs);
        this.total = untimed + Math.toIntExact(Math.max(1, durationNs / intervalNs));
        this.answered = new BitSet(total);
        this.startNs = clock.nanoTime();
    }

    /** Sends every request, and in between sleeps for the nanoseconds that it gives. */
    void run(LongConsumer send, LongConsumer sleep) {
        for (int number = 0; number < total; number++) {
            for (long leftNs = untilDue(number); leftNs > 0; leftNs = untilDue(number)) {
                sleep.accept(leftNs);
            }
            send.accept(number);
        }
    }

    @Override
    public synchronized void accept(long stamp) {
        long tripNs = -untilDue(stamp);
        if (stamp < 0 || stamp >= total || answered.get((int) stamp)) {
            throw new BenchException("Reply " + stamp + " came twice, or to no request.");
        }
        answered.set((int) stamp);
        if (stamp >= untimed) {
            trips.recordValue(tripNs);
        }
        if (++replies == total) {
            onEnd.accept(new Tally(total, total - untimed, (total - untimed) * intervalNs, trips));
        }
    }

    private long untilDue(long number) {
        return startNs + number * intervalNs - clock.nanoTime();
    }
}

package dev.weft.harness.bench;

import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * A run with one request in flight. The callback of each reply sends the next, so the harness adds no hand-off between
 * threads, and one reading of the clock ends a trip and begins another.
 */
final class PingPong implements LongConsumer {
    private final Histogram trips = Tally.histogram();
    private final LongConsumer send;
    private final NanoClock clock;
    private final Consumer<Tally> onEnd;
    private final long timedFromNs;
    private final long endNs;
    private volatile @Nullable Thread starter;
    private long sentNs;
    private long number;
    private long elapsedNs;

    PingPong(LongConsumer send, long leadInNs, long durationNs, NanoClock clock, Consumer<Tally> onEnd) {
        this.send = send;
        this.clock = clock;
        this.onEnd = onEnd;
        this.timedFromNs = clock.nanoTime() + leadInNs;
        this.endNs = timedFromNs + durationNs;
    }

    void start() {
        sentNs = clock.nanoTime();
        starter = Thread.currentThread();
        send.accept(0);
        starter = null;
    }

    @Override
    public void accept(long stamp) {
        long nowNs = clock.nanoTime();
        // The first reply can come while its request's call has yet to return, and a sender is for one thread.
        for (Thread first = starter; first != null && !first.equals(Thread.currentThread()); first = starter) {
            Thread.onSpinWait();
        }
        if (stamp != number) {
            throw new BenchException("Reply %d came where %d was due.".formatted(stamp, number));
        }
        number++;
        if (nowNs - timedFromNs >= 0) {
            trips.recordValue(nowNs - sentNs);
            elapsedNs += nowNs - sentNs;
        }
        if (nowNs - endNs >= 0) {
            onEnd.accept(new Tally(number, trips.getTotalCount(), elapsedNs, trips));
        } else {
            sentNs = nowNs;
            send.accept(number);
        }
    }
}

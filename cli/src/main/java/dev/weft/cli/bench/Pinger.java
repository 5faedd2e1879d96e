package dev.weft.cli.bench;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;
import org.agrona.concurrent.NanoClock;

/** One ping-pong run. The handler of each pong sends the next ping, so the harness adds no hand-off between threads. */
final class Pinger {
    private static final int SIGNIFICANT_DIGITS = 3;

    private final Histogram histogram = new Histogram(SIGNIFICANT_DIGITS);
    private final Runnable sendPing;
    private final NanoClock clock;
    private final Consumer<RoundTrips> onEnd;
    private final long pauseNs;
    private final long timedFromNs;
    private final long endNs;
    private volatile long sentNs;
    private long total;

    Pinger(
            Runnable sendPing,
            Duration leadIn,
            Duration duration,
            Duration pause,
            NanoClock clock,
            Consumer<RoundTrips> onEnd) {
        this.sendPing = sendPing;
        this.clock = clock;
        this.onEnd = onEnd;
        this.pauseNs = pause.toNanos();
        this.timedFromNs = clock.nanoTime() + leadIn.toNanos();
        this.endNs = timedFromNs + duration.toNanos();
    }

    void ping() {
        sentNs = clock.nanoTime();
        sendPing.run();
    }

    void onPong() {
        long nowNs = clock.nanoTime();
        total++;
        if (nowNs - timedFromNs >= 0) {
            histogram.recordValue(nowNs - sentNs);
        }
        if (nowNs - endNs >= 0) {
            onEnd.accept(new RoundTrips(
                    total,
                    histogram.getTotalCount(),
                    histogram.getValueAtPercentile(50),
                    histogram.getValueAtPercentile(99),
                    histogram.getValueAtPercentile(99.9)));
            return;
        }
        if (pauseNs > 0) {
            LockSupport.parkNanos(pauseNs);
        }
        ping();
    }
}

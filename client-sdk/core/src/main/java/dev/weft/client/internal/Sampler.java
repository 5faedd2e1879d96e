package dev.weft.client.internal;

import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/** Picks the messages whose latency is measured. It needs the client's lock. */
final class Sampler {
    private static final long INTERVAL_NS = TimeUnit.MICROSECONDS.toNanos(100);

    private final NanoClock clock;
    private long lastNs;

    Sampler(NanoClock clock) {
        this.clock = clock;
        lastNs = clock.nanoTime() - INTERVAL_NS;
    }

    /** The time now, if it is time for another sample; otherwise zero. */
    long sample() {
        long nowNs = clock.nanoTime();
        if (nowNs - lastNs < INTERVAL_NS) {
            return 0;
        }
        lastNs = nowNs;
        return nowNs;
    }
}

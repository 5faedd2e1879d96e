package dev.weft.client.internal.publish;

import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/** Picks the messages whose latency is measured. It needs the client's lock. */
final class Sampler {
    private static final long INTERVAL_NS = TimeUnit.MICROSECONDS.toNanos(100);

    /** While messages come quickly, reading the clock for each would be a large part of their cost. */
    private static final int SKIPPED = 15;

    private final NanoClock clock;
    private long lastNs;
    private int toSkip;
    private int sinceSample;

    Sampler(NanoClock clock) {
        this.clock = clock;
        lastNs = clock.nanoTime() - INTERVAL_NS;
    }

    /** The time now, if it is time for another sample; otherwise zero. */
    long sample() {
        if (toSkip > 0) {
            toSkip--;
            return 0;
        }
        long nowNs = clock.nanoTime();
        if (nowNs - lastNs < INTERVAL_NS) {
            toSkip = ++sinceSample > SKIPPED ? SKIPPED : 0;
            return 0;
        }
        lastNs = nowNs;
        sinceSample = 0;
        return nowNs;
    }

    /** So that the first message after a burst is a sample. */
    void tick() {
        toSkip = 0;
    }
}

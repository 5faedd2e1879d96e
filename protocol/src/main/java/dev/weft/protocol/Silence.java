package dev.weft.protocol;

import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/** How long the other end of a session has not been heard. A dormant session does not count, and presumes that it is there. */
public final class Silence {
    static final long HOST_LIMIT_NS = TimeUnit.SECONDS.toNanos(15);

    long limitNs = HOST_LIMIT_NS;
    long graceNs;
    private final NanoClock clock;
    private long nanos;
    private long heardNs;
    private long lastTickNs;

    /** Whether the other end has not been heard since this one was dormant. */
    private boolean isPresumed;

    private long provenNs;

    Silence(NanoClock clock, long graceNs) {
        this.graceNs = graceNs;
        this.clock = clock;
        lastTickNs = clock.nanoTime();
    }

    /** Less this process's own pauses. */
    public long nanos() {
        return nanos;
    }

    /** When the other end was last heard, to within a tick. A pause of this process does not move it. */
    public long heardNs() {
        return nanos == 0 ? clock.nanoTime() : heardNs;
    }

    /** Like {@link #heardNs}, with nothing presumed. */
    public long provenNs() {
        return isPresumed ? provenNs : heardNs();
    }

    /** The longer of the two ends' limits. */
    public long limitNs() {
        return limitNs;
    }

    /** Whether the other end has missed a ping. */
    public boolean seemsPaused() {
        return nanos > PingSchedule.SLOW_INTERVAL_NS + 10 * Wire.TICK_NS;
    }

    /** Keeps the link for so long after the limit. */
    public void outlast(long moreNs) {
        graceNs = moreNs;
    }

    boolean isPresumed() {
        return isPresumed;
    }

    long lastTickNs() {
        return lastTickNs;
    }

    /** Returns the time that it has counted. */
    long tick(long nowNs) {
        long elapsedNs = Wire.fairElapsedNs(lastTickNs, nowNs);
        lastTickNs = nowNs;
        if (nanos == 0) {
            heardNs = nowNs - elapsedNs;
        }
        nanos += elapsedNs;
        return elapsedNs;
    }

    void onHeard() {
        nanos = 0;
        isPresumed = false;
    }

    /** From now until it is heard again. */
    void presume() {
        provenNs = heardNs();
        isPresumed = true;
        nanos = 0;
    }

    void onWoken() {
        lastTickNs = clock.nanoTime();
    }

    /** Presumes nothing after this time. */
    void doubtSince(long sinceNs) {
        long doubtedNs = sinceNs - provenNs < 0 ? provenNs : sinceNs;
        if (isPresumed && doubtedNs - heardNs() < 0) {
            heardNs = doubtedNs;
            nanos = Math.max(1, nanos);
        }
    }
}

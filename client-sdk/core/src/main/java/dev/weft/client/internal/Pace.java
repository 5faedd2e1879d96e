package dev.weft.client.internal;

import java.util.concurrent.TimeUnit;

/**
 * Decides how many messages to ask for ahead of a subscriber: as many as it has lately taken in {@link #HORIZON_NS}. So a
 * quick one never waits for the next, and a slow one is sent nothing that another could be working on.
 */
final class Pace {
    private static final long HORIZON_NS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MOST_AHEAD = 4096;

    private long ahead;
    private long lastTaken;
    private long lastNs;

    /** At least one, since it is asked only for a subscriber that has demand. */
    long ahead(long taken, long nowNs) {
        if (taken > lastTaken) {
            long atThisRate = (taken - lastTaken) * HORIZON_NS / Math.max(1, nowNs - lastNs);
            ahead = Math.min(atThisRate, Math.min(MOST_AHEAD, 2 * ahead + 2));
        }
        lastTaken = taken;
        lastNs = nowNs;
        return Math.max(1, ahead);
    }

    /** Starts again slowly, from this count. */
    void reset(long taken) {
        ahead = 0;
        lastTaken = taken;
    }
}

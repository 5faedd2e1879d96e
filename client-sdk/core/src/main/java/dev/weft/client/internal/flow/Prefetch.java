package dev.weft.client.internal.flow;

import java.util.concurrent.TimeUnit;

/**
 * Decides how many messages to ask for ahead of a subscriber: as many as it has lately taken in {@link #HORIZON_NS}. So a
 * quick one never waits for the next, and a slow one is sent nothing that another could be working on.
 *
 * <p>As far as the subscriber has demand, the time that it waited for messages is left out. Otherwise a round trip longer
 * than the horizon would make it seem slow, and keep it at one message for each round trip.
 */
public final class Prefetch {
    private static final long HORIZON_NS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MOST_AHEAD = 4096;

    private long ahead;
    private long lastTaken;
    private long lastNs;
    private long lastWaitedNs;

    /**
     * At least one, since it is asked only for a subscriber that has demand.
     *
     * @param demand how many more it would begin now
     * @param waitedNs how long in all it has had demand and no message
     */
    public long ahead(long taken, long demand, long waitedNs, long nowNs) {
        if (taken > lastTaken) {
            long elapsedNs = nowNs - lastNs;
            long atThisRate = inHorizon(taken - lastTaken, elapsedNs);
            long withoutWaiting = inHorizon(taken - lastTaken, elapsedNs - (waitedNs - lastWaitedNs));
            ahead = Math.min(
                    Math.max(atThisRate, Math.min(demand, withoutWaiting)), Math.min(MOST_AHEAD, 2 * ahead + 2));
        }
        lastTaken = taken;
        lastNs = nowNs;
        lastWaitedNs = waitedNs;
        return Math.max(1, ahead);
    }

    /** Starts again slowly, from this count. */
    public void reset(long taken) {
        ahead = 0;
        lastTaken = taken;
    }

    private static long inHorizon(long messages, long elapsedNs) {
        return messages * HORIZON_NS / Math.max(1, elapsedNs);
    }
}

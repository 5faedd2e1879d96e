package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Says when an answer is overdue, from the smoothed round trip and its variation. Each expiry doubles the wait until a
 * round trip has been measured again, or a path that has become slower could never be measured.
 */
final class ResendTimer {
    private static final long MAX_TIMEOUT_NS = MILLISECONDS.toNanos(250);
    private static final int MAX_DOUBLINGS = 12;
    private static final int QUEUED_OVER_SHORTEST = 3;

    private long roundTripNs;
    private long variationNs;
    private long shortestNs = Long.MAX_VALUE;
    private int queuedSamples;
    private int doublings;
    private boolean running;
    private long dueNs;

    void onRoundTrip(long sampleNs) {
        learn(sampleNs);
        doublings = 0;
        shortestNs = Math.min(shortestNs, sampleNs);
        queuedSamples = isQueued(sampleNs) ? Math.min(2, queuedSamples + 1) : 0;
    }

    long roundTripNs() {
        return roundTripNs;
    }

    /** Whether the last two round trips were mostly spent in a queue. */
    boolean showsQueue() {
        return queuedSamples == 2;
    }

    /** Behind a long queue that overflows, every answer may come after an expiry, and this is all that can be known. */
    void onRoundTripOfAtLeast(long sampleNs) {
        queuedSamples = Math.min(2, queuedSamples + (isQueued(sampleNs) ? 1 : 0));
        if (sampleNs > roundTripNs) {
            learn(sampleNs);
        }
    }

    void onProgress() {
        running = false;
    }

    /** The last expiry was right, so the wait was not too short. */
    void onLossConfirmed() {
        doublings = 0;
    }

    /**
     * Starts the timer if need be, and says whether it has just run out.
     *
     * @param slackNs how long the partner may sit on its answer
     */
    boolean hasExpired(long nowNs, long slackNs) {
        if (running && nowNs - dueNs < 0) {
            return false;
        }
        boolean expired = running;
        if (expired) {
            doublings = Math.min(doublings + 1, MAX_DOUBLINGS);
        }
        running = true;
        dueNs = nowNs + Math.min((roundTripNs + 4 * variationNs + slackNs) << doublings, MAX_TIMEOUT_NS);
        return expired;
    }

    /** Zero if it has yet to be started. */
    long remainingNs(long nowNs) {
        return running ? Math.max(0, dueNs - nowNs) : 0;
    }

    private boolean isQueued(long sampleNs) {
        return sampleNs / QUEUED_OVER_SHORTEST > shortestNs;
    }

    private void learn(long sampleNs) {
        long boundedNs = Math.min(sampleNs, MAX_TIMEOUT_NS);
        variationNs += (Math.abs(boundedNs - roundTripNs) - variationNs) / 4;
        roundTripNs += (boundedNs - roundTripNs) / 8;
    }
}

package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/** Says when an ack is overdue, from the smoothed round trip and its variation, doubling while none comes. */
final class ResendTimer {
    private static final long MAX_TIMEOUT_NS = MILLISECONDS.toNanos(250);
    private static final int MAX_DOUBLINGS = 8;

    private long roundTripNs;
    private long variationNs;
    private int expiries;
    private boolean running;
    private long dueNs;

    void onRoundTrip(long sampleNs) {
        long boundedNs = Math.min(sampleNs, MAX_TIMEOUT_NS);
        variationNs += (Math.abs(boundedNs - roundTripNs) - variationNs) / 4;
        roundTripNs += (boundedNs - roundTripNs) / 8;
    }

    void onProgress() {
        running = false;
        expiries = 0;
    }

    /**
     * Starts the timer if need be, and says whether it has just run out.
     *
     * @param ackDelayNs how long the partner may sit on an ack
     */
    boolean hasExpired(long nowNs, long ackDelayNs) {
        if (running && nowNs - dueNs < 0) {
            return false;
        }
        boolean expired = running;
        if (expired) {
            expiries = Math.min(expiries + 1, MAX_DOUBLINGS);
        }
        running = true;
        dueNs = nowNs + Math.min((roundTripNs + 4 * variationNs + ackDelayNs) << expiries, MAX_TIMEOUT_NS);
        return expired;
    }

    boolean hasExpiredRepeatedly() {
        return expiries > 1;
    }

    /** Zero if it has yet to be started. */
    long remainingNs(long nowNs) {
        return running ? Math.max(0, dueNs - nowNs) : 0;
    }
}

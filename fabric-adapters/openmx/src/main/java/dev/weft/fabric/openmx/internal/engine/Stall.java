package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/** Tells a path that drops long frames from a partner that is away: short frames are answered, and still nothing moves. */
final class Stall {
    private static final long STRIKE_INTERVAL_NS = MILLISECONDS.toNanos(40);
    private static final int STRIKES_OF_A_DEAD_END = 8;

    /** So many that even heavy random loss is not taken for a dead end. */
    private static final int COPIES_WHEN_SUSPICIOUS = 3;

    private boolean stalled;
    private boolean lasting;
    private long lastStrikeNs;
    private long answersSeen;
    private int strikes;

    void onProgress() {
        stalled = false;
    }

    /**
     * Notes a timeout.
     *
     * @param answers how many acks the partner has sent so far
     * @param roundTripNs behind a long queue, a few timeouts in a row say nothing yet
     */
    void onTimeout(long nowNs, long answers, long roundTripNs) {
        if (!stalled) {
            stalled = true;
            lasting = false;
            strikes = 0;
            lastStrikeNs = nowNs;
            answersSeen = answers;
        } else if (nowNs - lastStrikeNs >= STRIKE_INTERVAL_NS + 4 * roundTripNs) {
            lasting = true;
            lastStrikeNs = nowNs;
            strikes += answers == answersSeen ? 0 : 1;
            answersSeen = answers;
        }
    }

    /** Whether it is time to ask the partner for an ack with a short frame. */
    boolean isLasting() {
        return lasting;
    }

    /** How often to repeat what is stuck. */
    int copies() {
        return strikes > 0 ? COPIES_WHEN_SUSPICIOUS : 1;
    }

    boolean isDeadEnd() {
        return strikes >= STRIKES_OF_A_DEAD_END;
    }
}

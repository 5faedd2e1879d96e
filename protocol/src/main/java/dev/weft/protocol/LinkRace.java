package dev.weft.protocol;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the link that carries most while a session is busy. Ranks say which fabric answers soonest, but in bulk TCP's offloads may win. So a busy
 * session tries each other link for a moment, less and less often while the result stays the same.
 */
final class LinkRace {
    /** A session is busy above this rate, or while much of what it has sent is not acknowledged. */
    private static final double BUSY_BYTES_PER_SECOND = 16 << 20;

    /** A link is measured for long enough that what a change of link sends again does not count for much. */
    private static final int LAP_BYTES = 8 << 20;

    private static final int LEAST_LAP_TICKS = 2;
    private static final int MOST_LAP_TICKS = 20;

    private static final int MOST_LAPS_BETWEEN_TRIALS = 256;

    /** The next load may be of another kind. */
    private static final int MOST_LAPS_TO_TRIAL_AFTER_A_REST = 16;

    private static final double LEAST_GAIN = 1.05;

    private @Nullable Connection winner;
    private @Nullable Connection challenger;
    private boolean isBusy;
    private int ticks;
    private int lapTicks = LEAST_LAP_TICKS;
    private long lapStartNs;
    private long lapStartBytes;
    private double rateToBeat;
    private double bestRate;
    private int lapsBetweenTrials = 1;
    private int lapsToTrial;
    private int trials;

    /** The link to send on in place of that with the best rank, if any. */
    @Nullable
    Connection favourite() {
        return challenger != null ? challenger : isBusy ? winner : null;
    }

    boolean isOnTrial() {
        return challenger != null;
    }

    /**
     * Counts a tick of a session with several links.
     *
     * @param bytes all that the other end has acknowledged so far
     * @param others those that answer, but for the current one
     */
    void tick(long nowNs, long bytes, boolean isBacklogged, Connection current, Supplier<List<Connection>> others) {
        if (++ticks < (isBacklogged ? lapTicks : LEAST_LAP_TICKS)) {
            return;
        }
        double rate = (double) (bytes - lapStartBytes) * TimeUnit.SECONDS.toNanos(1) / (nowNs - lapStartNs);
        ticks = 0;
        lapStartNs = nowNs;
        lapStartBytes = bytes;

        if (challenger != null) {
            boolean hasWon = challenger.equals(current) && rate > LEAST_GAIN * rateToBeat;
            winner = hasWon ? challenger : winner;
            challenger = null;
            lapsBetweenTrials = hasWon ? 2 : Math.min(2 * lapsBetweenTrials, MOST_LAPS_BETWEEN_TRIALS);
            lapsToTrial = lapsBetweenTrials;
            return;
        }

        // The lap in which a load begins is not a whole one.
        boolean wasBusy = isBusy;
        isBusy = isBacklogged || rate >= BUSY_BYTES_PER_SECOND;
        lapTicks = isBusy
                ? (int) Math.max(
                        LEAST_LAP_TICKS,
                        Math.min(MOST_LAP_TICKS, LAP_BYTES / rate * TimeUnit.SECONDS.toNanos(1) / Wire.TICK_NS))
                : LEAST_LAP_TICKS;

        lapsToTrial = isBusy ? lapsToTrial : Math.min(lapsToTrial, MOST_LAPS_TO_TRIAL_AFTER_A_REST);
        // A winner that has slowed down must prove itself again.
        lapsToTrial = isBacklogged && rate < bestRate / 2 ? 0 : lapsToTrial;
        bestRate = lapsToTrial == 0 ? rate : Math.max(bestRate, rate);
        List<Connection> rivals = wasBusy && isBusy && --lapsToTrial <= 0 ? others.get() : List.of();
        if (!rivals.isEmpty()) {
            winner = current;
            rateToBeat = rate;
            challenger = rivals.get(Math.floorMod(trials++, rivals.size()));
        }
    }
}

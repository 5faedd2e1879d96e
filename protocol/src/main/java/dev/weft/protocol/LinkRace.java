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
    /** Below this, any link keeps up. */
    private static final double BUSY_BYTES_PER_SECOND = 16 << 20;

    /** A link is measured for so many ticks. */
    private static final int LAP_TICKS = 2;

    private static final int MOST_LAPS_BETWEEN_TRIALS = 256;
    private static final double LEAST_GAIN = 1.05;

    private @Nullable Connection winner;
    private @Nullable Connection challenger;
    private boolean isBusy;
    private int ticks;
    private long lapStartNs;
    private long lapStartBytes;
    private double rateToBeat;
    private int lapsBetweenTrials = 1;
    private int lapsToTrial;
    private int trials;

    /** The link to send on in place of that with the best rank, if any. */
    @Nullable
    Connection favourite() {
        return challenger != null ? challenger : isBusy ? winner : null;
    }

    /**
     * Counts a tick of a session with several links.
     *
     * @param bytes all that the other end has acknowledged so far
     * @param others those that answer, but for the current one
     */
    void tick(long nowNs, long bytes, Connection current, Supplier<List<Connection>> others) {
        if (++ticks < LAP_TICKS) {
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
        isBusy = rate >= BUSY_BYTES_PER_SECOND;
        List<Connection> rivals = wasBusy && isBusy && --lapsToTrial <= 0 ? others.get() : List.of();
        if (!rivals.isEmpty()) {
            winner = current;
            rateToBeat = rate;
            challenger = rivals.get(Math.floorMod(trials++, rivals.size()));
        }
    }
}

package dev.weft.streams.loop;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.EpochClock;

/** The time of day, which may be wrong. It notices a leap forward, so that retention need not believe one at once. */
public final class WallClock {
    private static final System.Logger LOG = System.getLogger(WallClock.class.getName());
    private static final long LEAP_MS = TimeUnit.MINUTES.toMillis(1);
    private static final long DOUBT_MS = TimeUnit.HOURS.toMillis(1);
    private static final long YEAR_MS = TimeUnit.DAYS.toMillis(365);

    private final EpochClock wall;
    private final Loop loop;

    /** The wall's time less the loop's, as it was before a leap that is in doubt. */
    private long offsetMs;

    private long doubtUntilMs = -1;

    public WallClock(EpochClock wall, Loop loop) {
        this.wall = wall;
        this.loop = loop;
        offsetMs = wall.time() - runningMs();
    }

    public long nowMs() {
        long nowMs = wall.time();
        long leapMs = nowMs - runningMs() - offsetMs;
        if (leapMs > LEAP_MS && doubtUntilMs < 0) {
            doubtUntilMs = runningMs() + DOUBT_MS;
            LOG.log(
                    Level.WARNING,
                    "The clock has leapt " + leapMs / 1000
                            + " s ahead. For an hour, stored messages age as if it had not.");
        } else if (leapMs <= LEAP_MS || runningMs() > doubtUntilMs) {
            doubtUntilMs = -1;
            offsetMs += leapMs;
        }
        return nowMs;
    }

    /** Whether it has leapt ahead in the last hour, and stayed there. */
    public boolean hasLeapt() {
        return doubtUntilMs >= 0;
    }

    /**
     * The time by which a message is to age that was stored at another. For an hour that leaves out a leap since then. In the first hour
     * after a start, it also leaves out a wait that would make the message overdue by more than a year.
     */
    public long agingMs(long storedMs, long dueMs) {
        long nowMs = nowMs();
        long withoutLeapMs = runningMs() + offsetMs;
        if (hasLeapt() && storedMs <= withoutLeapMs + LEAP_MS) {
            return withoutLeapMs;
        }
        return runningMs() < DOUBT_MS && nowMs - dueMs > YEAR_MS ? storedMs : nowMs;
    }

    private long runningMs() {
        return TimeUnit.NANOSECONDS.toMillis(loop.nowNs());
    }
}

package dev.weft.protocol;

import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/** How long the other end of a session has not been heard. A dormant session does not count, and presumes that it is there. */
public final class Silence {
    private static final long HOST_LIMIT_NS = TimeUnit.SECONDS.toNanos(15);

    private final NanoClock clock;
    private final boolean isOfPeer;
    private long limitNs = HOST_LIMIT_NS;
    private long graceNs;
    private long nanos;
    private long heardNs;
    private long lastTickNs;

    /** Whether the other end has not been heard since this one was dormant. */
    private boolean isPresumed;

    private long provenNs;
    private boolean isPastLimit;

    /** The limit that it has last passed, with or without the grace. */
    private long passedNs;

    /** What is to be done about it now. */
    enum Verdict {
        WAIT,
        NEWLY_SILENT,
        GIVE_UP
    }

    Silence(NanoClock clock, boolean isOfPeer) {
        this.isOfPeer = isOfPeer;
        graceNs = isOfPeer ? Wire.OUTAGE_LIMIT_NS : 0;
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

    /** How much longer a peer on a network would be waited for. */
    public long untilLostNs() {
        return Math.max(0, limitNs + graceNs - nanos);
    }

    /** Whether the other end has missed a ping. */
    public boolean seemsPaused() {
        return nanos > PingSchedule.SLOW_INTERVAL_NS + 10 * Wire.TICK_NS;
    }

    /** Keeps the link for so long after the limit. */
    public void outlast(long moreNs) {
        graceNs = moreNs;
    }

    void limit(int millis) {
        limitNs = TimeUnit.MILLISECONDS.toNanos(millis);
    }

    boolean isPastLimit() {
        return isPastLimit;
    }

    /** A handshake has no grace, and like a process on this host it gets a longer limit. */
    Verdict judge(boolean isLocal, boolean wasOpened) {
        long allowedNs = isLocal && wasOpened && !isOfPeer
                ? Math.max(graceNs, HOST_LIMIT_NS)
                : isLocal || !wasOpened ? HOST_LIMIT_NS : limitNs;
        if (nanos <= allowedNs) {
            return Verdict.WAIT;
        }
        passedNs = isPastLimit ? allowedNs + graceNs : allowedNs;
        if (!wasOpened || nanos > allowedNs + graceNs) {
            return Verdict.GIVE_UP;
        }
        Verdict verdict = isPastLimit ? Verdict.WAIT : Verdict.NEWLY_SILENT;
        isPastLimit = true;
        return verdict;
    }

    /** For people, after a verdict. */
    String reason() {
        return "One end heard nothing for " + TimeUnit.NANOSECONDS.toMillis(passedNs)
                + " ms, because the other had died, or was paused or cut off.";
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
        isPastLimit = false;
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

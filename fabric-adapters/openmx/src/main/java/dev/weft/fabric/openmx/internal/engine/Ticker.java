package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Ticks twice a second. However long its owner was away, that is one tick, so a pause of this process is never held
 * against others. All tickers tick at the same moments, and so share a wake-up.
 */
public final class Ticker {
    public static final long INTERVAL_NS = MILLISECONDS.toNanos(500);

    private boolean started;
    private long dueNs;

    public boolean hasTicked(long nowNs) {
        if (started && nowNs - dueNs < 0) {
            return false;
        }
        boolean ticked = started;
        started = true;
        dueNs = nowNs + INTERVAL_NS - Math.floorMod(nowNs, INTERVAL_NS);
        return ticked;
    }

    public long idleLimitNs(long nowNs) {
        return started ? Math.max(0, dueNs - nowNs) : 0;
    }
}

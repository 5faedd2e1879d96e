package dev.weft.system.services;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Holds one thread to a steady rate. After a delay it catches up, by a second's worth at most. */
final class Pace {
    private static final long SECOND_NS = TimeUnit.SECONDS.toNanos(1);

    private final long intervalNs;
    private boolean started;
    private long dueNs;

    /** Takes a number per second, or {@code max}. */
    Pace(String rate) {
        intervalNs = rate.equals("max") ? 0 : SECOND_NS / Long.parseLong(rate);
    }

    void awaitTurn() {
        if (intervalNs == 0) {
            return;
        }
        long nowNs = System.nanoTime();
        if (!started || nowNs - dueNs > SECOND_NS) {
            started = true;
            dueNs = nowNs;
        }
        while (dueNs - System.nanoTime() > 0) {
            LockSupport.parkNanos(dueNs - System.nanoTime());
        }
        dueNs += intervalNs;
    }
}

package dev.weft.streams.cluster;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Lets the member's thread sleep until another thread rings. */
final class Doorbell {
    private volatile @Nullable Thread sleeper;
    private volatile boolean rung;

    void ring() {
        rung = true;
        LockSupport.unpark(sleeper);
    }

    void sleep(long ns) {
        sleeper = Thread.currentThread();
        if (!rung) {
            LockSupport.parkNanos(ns);
        }
        rung = false;
    }
}

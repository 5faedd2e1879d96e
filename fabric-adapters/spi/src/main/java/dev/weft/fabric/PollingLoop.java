package dev.weft.fabric;

import java.util.concurrent.locks.ReentrantLock;

/**
 * Runs a duty cycle over some fabrics: it spins briefly after the last work, and then, unless it never sleeps, sleeps until a
 * doorbell rings or a timer is due. The cycle runs under a lock, which other threads take to use the same state between cycles.
 */
@Internal
public final class PollingLoop implements Runnable {
    /** Bounds the looks for unlocked work between two cycles, and the work that they find. */
    private static final int UNLOCKED_BURST = 512;

    private final Fabrics fabrics;
    private final ReentrantLock lock;
    private final DutyCycle cycle;
    private final Polling polling;
    private final Spin spin = new Spin();
    private boolean prepared;
    private int unlockedWork;

    /** A state machine that polls the fabrics. Its methods are called with the lock held, except where they say so. */
    public interface DutyCycle {
        /** Does a slice of work and returns how much, or zero if nothing happened. */
        int doWork(long nowNs);

        /** Like {@link #doWork}, but without the lock. */
        default int doUnlockedWork() {
            return 0;
        }

        /** How many nanoseconds the thread may sleep. Is called just before each sleep. */
        long idleLimitNs(long nowNs);

        /** Whether the loop should end. */
        boolean isDone();
    }

    public PollingLoop(Fabrics fabrics, ReentrantLock lock, DutyCycle cycle, Polling polling) {
        this.fabrics = fabrics;
        this.lock = lock;
        this.cycle = cycle;
        this.polling = polling;
    }

    @Override
    public void run() {
        if (polling.core() != Polling.ANY_CORE) {
            Pinning.pinThisThread(polling.core());
        }
        boolean running = true;
        while (running) {
            running = runOnce();
        }
    }

    private boolean runOnce() {
        int work;
        long nowNs;
        long sleepNs = 0;
        lock.lock();
        try {
            if (prepared) {
                fabrics.onAwake();
                prepared = false;
            }
            nowNs = System.nanoTime();
            work = cycle.doWork(nowNs);
            if (cycle.isDone()) {
                return false;
            }
            if (work + unlockedWork > 0) {
                spin.onWork(nowNs);
            } else if (!polling.neverSleeps() && !spin.isWorthIt(nowNs)) {
                prepared = true;
                sleepNs = Math.min(cycle.idleLimitNs(nowNs), fabrics.prepareToSleep(nowNs));
            }
        } finally {
            lock.unlock();
        }
        if (sleepNs > 0) {
            fabrics.poller().sleep(sleepNs);
            return true;
        }
        boolean keepsCore = polling.neverSleeps() && spin.mayKeepCore(nowNs);
        unlockedWork = doUnlockedWork(keepsCore && work == 0 && unlockedWork > 0 ? UNLOCKED_BURST : 1);
        if (lock.hasQueuedThreads() || (work + unlockedWork == 0 && !prepared && !keepsCore)) {
            spin.letOthersRun();
        }
        return true;
    }

    /** While all the work is unlocked, a cycle between each two looks would be most of a message's time. */
    private int doUnlockedWork(int looks) {
        int work = 0;
        for (int i = 0; i < looks && work < UNLOCKED_BURST; i++) {
            work += cycle.doUnlockedWork();
        }
        return work;
    }
}

package dev.weft.fabric;

import java.util.concurrent.locks.ReentrantLock;

/**
 * Runs a duty cycle over some fabrics: it spins briefly after the last work, and then sleeps until a doorbell rings or a
 * timer is due. The cycle runs under a lock, which other threads take to use the same state between cycles.
 */
public final class PollingLoop implements Runnable {
    private final Fabrics fabrics;
    private final ReentrantLock lock;
    private final DutyCycle cycle;

    /** A state machine that polls the fabrics. Every method is called with the lock held. */
    public interface DutyCycle {
        /** Does a slice of work and returns how much, or zero if nothing happened. */
        int doWork(long nowNs);

        /** How many nanoseconds may pass before the next timer is due. */
        long idleLimitNs(long nowNs);

        /** Whether the loop should end. */
        boolean isDone();
    }

    public PollingLoop(Fabrics fabrics, ReentrantLock lock, DutyCycle cycle) {
        this.fabrics = fabrics;
        this.lock = lock;
        this.cycle = cycle;
    }

    @Override
    public void run() {
        var spin = new Spin();
        boolean prepared = false;
        while (true) {
            int work;
            long sleepNs = 0;
            lock.lock();
            try {
                if (prepared) {
                    fabrics.onAwake();
                    prepared = false;
                }
                long nowNs = System.nanoTime();
                work = cycle.doWork(nowNs);
                if (cycle.isDone()) {
                    return;
                }
                if (work > 0) {
                    spin.onWork(nowNs);
                } else if (!spin.isWorthIt(nowNs)) {
                    prepared = true;
                    sleepNs = Math.min(cycle.idleLimitNs(nowNs), fabrics.prepareToSleep(nowNs));
                }
            } finally {
                lock.unlock();
            }
            if (sleepNs > 0) {
                fabrics.poller().sleep(sleepNs);
            } else if ((work == 0 && !prepared) || lock.hasQueuedThreads()) {
                spin.letOthersRun();
            }
        }
    }
}

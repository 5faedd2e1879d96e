package dev.weft.client.internal.loop;

import java.util.concurrent.locks.ReentrantLock;

/** A lock that is held for far less time than parking and unparking take, so a waiter tries for a while first. */
public final class SpinningLock extends ReentrantLock {
    private static final long serialVersionUID = 1L;
    private static final int SPINS = 100;

    @Override
    public void lock() {
        for (int i = 0; i < SPINS; i++) {
            if (!isLocked() && tryLock()) {
                return;
            }
            Thread.onSpinWait();
        }
        super.lock();
    }

    /** Publishers that take turns on two cores pass the client's cache lines to and fro, so one that finds another here parks at once. */
    public void lockToPublish() {
        if (getOwner() instanceof PollingThread) {
            lock();
        } else {
            super.lock();
        }
    }
}

package dev.weft.client.internal.subscribe;

import java.util.concurrent.atomic.AtomicLong;
import org.agrona.concurrent.NanoClock;

/**
 * For a subscription whose broker counts messages: how many the subscriber has begun or has been denied, and how long it has
 * waited for them.
 */
final class Claims {
    private final AtomicLong claimed = new AtomicLong();
    private final NanoClock clock;

    /** The broker hears of demand once this many messages are claimed. */
    private volatile long demandDueAt = Long.MAX_VALUE;

    // For the thread that delivers.
    private long passed;
    private boolean waiting;
    private long waitingSinceNs;
    private long waitedNs;

    Claims(NanoClock clock) {
        this.clock = clock;
    }

    long claimed() {
        return claimed.get();
    }

    /** Denies the subscriber the messages that it has not begun, up to this count, and returns how many it had begun. */
    long recall(long count) {
        return claimed.getAndSet(count);
    }

    void tellDemandAt(long count) {
        demandDueAt = count;
    }

    boolean isDemandDue() {
        return claimed.get() >= demandDueAt;
    }

    /** Whether the next message has been recalled. Only for the thread that delivers, like all the methods below. */
    boolean isNextDenied() {
        return passed < claimed.get();
    }

    /** Passes the next message, and returns whether the subscriber begins it. */
    boolean pass(boolean wanted) {
        long number = passed++;
        return wanted && claimed.compareAndSet(number, number + 1);
    }

    /** The subscriber has demand, and no message. */
    void startWaiting() {
        if (!waiting) {
            waiting = true;
            waitingSinceNs = clock.nanoTime();
        }
    }

    void stopWaiting() {
        if (waiting) {
            waiting = false;
            waitedNs += clock.nanoTime() - waitingSinceNs;
        }
    }

    long waitedNs() {
        return waitedNs;
    }
}

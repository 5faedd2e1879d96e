package dev.weft.fabric;

import java.util.concurrent.TimeUnit;

/**
 * Decides whether an idle thread looks for work again or goes to sleep. It is for one thread at a time.
 *
 * <p>Looking again spares a wake-up when the next message is microseconds away. The thread yields between looks, since
 * whoever has that message may need its core. But a yield to a thread that never waits costs a whole time slice, where
 * a sleeper would have been woken at once. One slow yield is just a collection or a compilation. When they follow each
 * other the host is busy, and the thread sleeps without spinning, for longer each time.
 *
 * <p>Nor does it spin for a ping or a message that comes after a quiet spell, which would be most of what a process with
 * little traffic costs.
 */
@Internal
public final class Spin {
    private static final long SPIN_NS = TimeUnit.MICROSECONDS.toNanos(100);
    private static final long QUIET_NS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int WORK_BEFORE_SPINNING = 8;
    private static final long SLOW_YIELD_NS = TimeUnit.MILLISECONDS.toNanos(1);

    /** A yield that takes longer has let another thread run. */
    private static final long LONE_YIELD_NS = TimeUnit.MICROSECONDS.toNanos(2);

    private static final int QUICK_YIELDS_OF_A_QUIET_HOST = 32;
    private static final long FIRST_ABSTENTION_NS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_ABSTENTION_NS = TimeUnit.SECONDS.toNanos(1);

    private long lastWorkNs = System.nanoTime();
    private long abstainUntilNs = lastWorkNs;
    private long workSinceQuiet;
    private long abstentionNs;
    private boolean sharesCore;
    private long quickYields = QUICK_YIELDS_OF_A_QUIET_HOST;

    public void onWork(long nowNs) {
        workSinceQuiet = nowNs - lastWorkNs > QUIET_NS ? 1 : workSinceQuiet + 1;
        lastWorkNs = nowNs;
    }

    /** For a thread that knows work to be near. */
    public void expectWork(long nowNs) {
        workSinceQuiet = WORK_BEFORE_SPINNING;
        lastWorkNs = nowNs;
    }

    public boolean isWorthIt(long nowNs) {
        return nowNs - lastWorkNs < SPIN_NS && workSinceQuiet >= WORK_BEFORE_SPINNING && nowNs - abstainUntilNs >= 0;
    }

    /** Whether a thread that never sleeps may look again without a yield: it has just had work, and nobody wants its core. */
    boolean mayKeepCore(long nowNs) {
        return !sharesCore && nowNs - lastWorkNs < SPIN_NS;
    }

    @SuppressWarnings("ThreadPriorityCheck") // see the class comment
    public void letOthersRun() {
        long beforeNs = System.nanoTime();
        Thread.yield();
        onYielded(beforeNs, System.nanoTime());
    }

    void onYielded(long beforeNs, long afterNs) {
        sharesCore = afterNs - beforeNs > LONE_YIELD_NS;
        if (afterNs - beforeNs < SLOW_YIELD_NS) {
            quickYields++;
            return;
        }
        abstentionNs = quickYields >= QUICK_YIELDS_OF_A_QUIET_HOST
                ? 0
                : Math.min(LONGEST_ABSTENTION_NS, Math.max(FIRST_ABSTENTION_NS, 4 * abstentionNs));
        abstainUntilNs = afterNs + abstentionNs;
        quickYields = 0;
    }
}

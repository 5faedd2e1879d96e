package dev.weft.server;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.time.Duration;

/**
 * Has garbage collected before it outgrows the memory budgets. A collector goes by the heap's ceiling, and that is high:
 * the launcher does not know the budgets, and subscriptions and stores need heap beside them. With the launcher's flags
 * the collection runs beside the brokers, and gives what it frees back to the system.
 */
final class HeapTrimmer implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(100);

    /** While the heap stands still, it looks so seldom, and after each collection. */
    private static final Duration QUIET_INTERVAL = Duration.ofSeconds(2);

    private static final long QUIET_GROWTH_BYTES = 1 << 20;

    /** Room for the young generation, and for what an idle broker holds. */
    private static final long LEAST_BYTES = 96 << 20;

    private final long usualBytes;
    private final Thread thread = Thread.ofPlatform().daemon().name("weft-heap").unstarted(this::run);

    private HeapTrimmer(long budgetBytes) {
        usualBytes = Math.max(LEAST_BYTES, budgetBytes / 4 * 3);
    }

    static HeapTrimmer start(long budgetBytes) {
        var trimmer = new HeapTrimmer(budgetBytes);
        trimmer.thread.start();
        return trimmer;
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        long keptBytes = 0;
        long growthBytes = 0;
        try {
            for (long lastBytes = 0; ; lastBytes += growthBytes) {
                if (Math.abs(growthBytes) < QUIET_GROWTH_BYTES) {
                    awaitCollection();
                } else {
                    Thread.sleep(INTERVAL);
                }
                long usedBytes = usedBytes();
                growthBytes = usedBytes - lastBytes;
                keptBytes = Math.min(keptBytes, usedBytes);
                // A heap that is full of live messages is not collected again until it has grown by a fifth.
                if (usedBytes > Math.max(usualBytes, keptBytes + keptBytes / 5)) {
                    System.gc();
                    keptBytes = usedBytes();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void awaitCollection() throws InterruptedException {
        var collected = new ReferenceQueue<Object>();
        var garbage = new WeakReference<>(new Object(), collected);
        try {
            collected.remove(QUIET_INTERVAL.toMillis());
        } finally {
            Reference.reachabilityFence(garbage);
        }
    }

    private static long usedBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}

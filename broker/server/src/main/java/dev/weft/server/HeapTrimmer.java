package dev.weft.server;

import java.time.Duration;

/**
 * Has garbage collected before it outgrows the memory budgets. A collector goes by the heap's ceiling, and that is high:
 * the launcher does not know the budgets, and subscriptions and stores need heap beside them. With the launcher's flags
 * the collection runs beside the brokers, and gives what it frees back to the system.
 */
final class HeapTrimmer implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(100);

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
        try {
            while (true) {
                Thread.sleep(INTERVAL);
                long usedBytes = usedBytes();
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

    private static long usedBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}

package dev.weft.streams.cluster;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for a condition. */
final class Await {
    private static final long LIMIT_NS = TimeUnit.SECONDS.toNanos(Long.getLong("weft.patience", 120));

    private Await() {}

    static void until(BooleanSupplier condition, Supplier<String> description) {
        long startNs = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - startNs > LIMIT_NS) {
                throw new AssertionError("Gave up waiting for " + description.get());
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
    }
}

package dev.weft.spring.internal.transaction;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import reactor.core.scheduler.Schedulers;

/** The number of rows in the outbox, for a gauge. A database that is slow or down gives no number, and holds up no other metric. */
public final class Backlog implements Supplier<Number> {
    private static final long PATIENCE_MS = 2000;

    private final LongSupplier count;
    private CompletableFuture<Number> latest = CompletableFuture.completedFuture(0);

    public Backlog(LongSupplier count) {
        this.count = count;
    }

    @Override
    public Number get() {
        return counting()
                .exceptionally(failure -> Double.NaN)
                .completeOnTimeout(Double.NaN, PATIENCE_MS, TimeUnit.MILLISECONDS)
                .join();
    }

    private synchronized CompletableFuture<Number> counting() {
        if (latest.isDone()) {
            latest = CompletableFuture.supplyAsync(count::getAsLong, Schedulers.boundedElastic()::schedule);
        }
        return latest;
    }
}

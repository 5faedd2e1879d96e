package dev.weft.cli.bench;

import java.util.concurrent.CompletableFuture;

/** A process that holds connections, each with one subscription and no traffic. */
public final class IdleClients implements AutoCloseable {
    private final CompletableFuture<String> failure = new CompletableFuture<>();
    private final WorkerProcess process;

    /** Returns once all are subscribed. */
    public IdleClients(Side side, int count) {
        process = new WorkerProcess(side, "idle", "bench", failure);
        try {
            process.order(Worker.Order.LISTEN, Content.MIN_SIZE, count).await();
        } catch (BenchException e) {
            process.close();
            throw e;
        }
    }

    /** Throws {@link BenchException} if any connection has been lost. */
    public void requireConnected() {
        if (failure.isDone()) {
            throw new BenchException(failure.join());
        }
    }

    @Override
    public void close() {
        process.close();
    }
}

package dev.weft.streams;

import dev.weft.fabric.Spin;
import dev.weft.streams.loop.Loop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Runs a store's {@link Loop}. While requests come thick it looks for the next for a moment, since a wake-up would be most of one's time. */
final class StoreThread {
    final Loop loop = new Loop(System::nanoTime, this::wake);

    private final Thread thread = new Thread(this::run, "weft-streams");
    private volatile boolean isSleeping;
    private volatile boolean isStopped;

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** The task that calls it is the last. */
    void stop() {
        isStopped = true;
        wake();
    }

    <T> CompletableFuture<T> ask(Supplier<T> question) {
        return isStopped
                ? CompletableFuture.failedFuture(new IllegalStateException("The store has stopped."))
                : CompletableFuture.supplyAsync(question, loop::execute);
    }

    private void wake() {
        if (isSleeping) {
            isSleeping = false;
            LockSupport.unpark(thread);
        }
    }

    private void run() {
        var spin = new Spin();
        while (!isStopped) {
            if (loop.doWork() > 0) {
                spin.onWork(System.nanoTime());
            } else if (spin.isWorthIt(System.nanoTime())) {
                spin.letOthersRun();
            } else {
                isSleeping = true;
                LockSupport.parkNanos(isStopped ? 0 : loop.idleNs());
                isSleeping = false;
            }
        }
    }
}

package dev.weft.harness.bench;

import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** The one thread of a process that polls without ever sleeping. It starts when it is first given something to do. */
public final class Spinner implements AutoCloseable {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Thread thread;
    private IntSupplier[] sources = {};
    private volatile boolean closed;

    public Spinner(Consumer<Throwable> onFailure) {
        thread = Thread.ofPlatform()
                .name("bench-poll")
                .daemon()
                .uncaughtExceptionHandler((_, e) -> onFailure.accept(e))
                .unstarted(this::spin);
    }

    /** Polls it from now on. It returns the amount of work that it did. */
    public void add(IntSupplier source) {
        call(() -> {
            sources = Arrays.copyOf(sources, sources.length + 1);
            sources[sources.length - 1] = source;
            return source;
        });
    }

    /** Runs a task on the spinning thread, and waits for it. */
    public <T> T call(Supplier<T> task) {
        if (thread.getState() == Thread.State.NEW) {
            thread.start();
        }
        return CompletableFuture.supplyAsync(task, tasks::add).join();
    }

    public boolean isCurrentThread() {
        return thread.equals(Thread.currentThread());
    }

    @Override
    public void close() {
        closed = true;
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void spin() {
        while (!closed) {
            turn();
        }
    }

    private void turn() {
        int work = 0;
        for (IntSupplier source : sources) {
            work += source.getAsInt();
        }
        if (work == 0) {
            Runnable task = tasks.poll();
            if (task != null) {
                task.run();
            }
            Thread.onSpinWait();
        }
    }
}

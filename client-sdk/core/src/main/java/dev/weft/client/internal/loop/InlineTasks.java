package dev.weft.client.internal.loop;

import dev.weft.fabric.Poller;
import java.util.concurrent.Executor;

/** Runs users' callbacks on the polling thread, between its cycles and so without the lock. */
public final class InlineTasks implements Executor {
    /** So that callbacks which cause each other cannot keep the thread from polling. */
    private static final int TASKS_PER_TURN = 64;

    private final Tasks tasks = new Tasks();
    private final Poller poller;
    private final Executor workers;
    private volatile boolean closed;

    InlineTasks(Poller poller, Executor workers) {
        this.poller = poller;
        this.workers = workers;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (closed) {
            close();
        } else {
            poller.wake();
        }
    }

    public boolean isEmpty() {
        return tasks.isEmpty();
    }

    /** Returns how many it ran. */
    public int run() {
        int count = 0;
        for (Runnable task = tasks.poll(); task != null; task = count < TASKS_PER_TURN ? tasks.poll() : null) {
            Tasks.run(task);
            count++;
        }
        return count;
    }

    /** Leaves all tasks to the workers, once the polling thread runs no more. */
    public void close() {
        closed = true;
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            workers.execute(task);
        }
    }
}

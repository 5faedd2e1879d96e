package dev.weft.client.internal.loop;

import java.lang.invoke.VarHandle;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.agrona.concurrent.ManyToManyConcurrentArrayQueue;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/** A queue of tasks for any threads, which allocates only while many wait. Adding is a full fence. */
final class Tasks {
    private static final int WITHOUT_ALLOCATION = 256;

    private final Queue<Runnable> first = new ManyToManyConcurrentArrayQueue<>(WITHOUT_ALLOCATION);
    private final Queue<Runnable> rest = new ConcurrentLinkedQueue<>();

    /** What a task throws is reported, and ends no thread. */
    static void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, Exceptions.unwrap(e));
        }
    }

    void add(Runnable task) {
        if (!rest.isEmpty() || !first.offer(task)) {
            rest.add(task);
        }
        VarHandle.fullFence();
    }

    /** May return null while another thread is half-way through adding, although the queue is not empty. */
    @Nullable
    Runnable poll() {
        Runnable task = first.poll();
        return task == null ? rest.poll() : task;
    }

    boolean isEmpty() {
        return first.isEmpty() && rest.isEmpty();
    }
}

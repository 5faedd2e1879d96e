package dev.weft.client.internal.loop;

import java.lang.invoke.VarHandle;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.agrona.concurrent.ManyToManyConcurrentArrayQueue;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/** A queue of tasks for any threads, which allocates only while many wait. Adding is a full fence. */
public final class Tasks {
    private static final int WITHOUT_ALLOCATION = 256;

    private final Queue<Runnable> first = new ManyToManyConcurrentArrayQueue<>(WITHOUT_ALLOCATION);
    private final Queue<Runnable> rest = new ConcurrentLinkedQueue<>();

    /**
     * What a task throws ends no thread. It is reported as on Reactor's own threads: to the handler of uncaught exceptions, and to the
     * hooks of {@link Schedulers#onHandleError}.
     */
    public static void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            Schedulers.fromExecutor(Runnable::run).schedule(() -> {
                throw e;
            });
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

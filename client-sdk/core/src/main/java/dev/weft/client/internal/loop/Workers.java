package dev.weft.client.internal.loop;

import dev.weft.fabric.Spin;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs users' code away from the polling thread.
 *
 * <p>Whenever a task waits, some worker is looking for one. So a task that blocks delays no other, while short tasks share
 * a worker, however many there are. A fixed pool would lack the first property and a cached pool the second.
 */
public final class Workers implements Executor {
    private static final int MAX_BUSY = 1024;

    private static final long CLOSE_WAIT_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long CLOSE_POLL_NS = TimeUnit.MICROSECONDS.toNanos(100);

    private final Tasks tasks = new Tasks();
    private final AtomicInteger searching = new AtomicInteger();
    private final AtomicInteger busy = new AtomicInteger();
    private final AtomicInteger threadNumber = new AtomicInteger();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ExecutorService pool = Executors.newCachedThreadPool(this::newThread);
    private final Runnable work = this::work;

    private static final class Worker extends Thread {
        final Spin spin = new Spin();

        Worker(Runnable body, String name) {
            super(body, name);
        }
    }

    /** How long this thread should look for more work, if it is a worker. */
    public static @Nullable Spin spin() {
        return Thread.currentThread() instanceof Worker worker ? worker.spin : null;
    }

    /** After {@link #close}, the task runs on the caller's thread. */
    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        ensureSearcher();
    }

    /** Lets the workers finish. Those still in users' code after a second are interrupted, and get one second more. */
    public void close() {
        long deadlineNs = System.nanoTime() + CLOSE_WAIT_NS;
        while (!tasks.isEmpty() && deadlineNs - System.nanoTime() > 0) {
            LockSupport.parkNanos(CLOSE_POLL_NS);
        }
        pool.shutdown();
        joinOthers(deadlineNs);
        threads.stream()
                .filter(thread -> !thread.equals(Thread.currentThread()))
                .forEach(Thread::interrupt);
        joinOthers(deadlineNs + CLOSE_WAIT_NS);
    }

    private void ensureSearcher() {
        if (searching.get() == 0 && busy.get() < MAX_BUSY && searching.compareAndSet(0, 1)) {
            try {
                pool.execute(work);
            } catch (RejectedExecutionException closed) {
                work();
            }
        }
    }

    /** Is counted as searching when it starts. */
    private void work() {
        Spin spin = Objects.requireNonNullElseGet(spin(), Spin::new);
        while (true) {
            Runnable task = tasks.poll();
            if (task != null) {
                run(task);
                spin.onWork(System.nanoTime());
            } else if (spin.isWorthIt(System.nanoTime()) && searching.get() == 1) {
                spin.letOthersRun();
            } else {
                searching.decrementAndGet();
                if (tasks.isEmpty() || !searching.compareAndSet(0, 1)) {
                    return;
                }
            }
        }
    }

    private void run(Runnable task) {
        busy.incrementAndGet();
        searching.decrementAndGet();
        if (!tasks.isEmpty() && !pool.isShutdown()) {
            ensureSearcher();
        }
        Tasks.run(task);
        if (!pool.isShutdown()) {
            Thread.interrupted(); // one subscriber's interrupt must not reach the next on this thread
        }
        searching.incrementAndGet();
        busy.decrementAndGet();
    }

    private Thread newThread(Runnable body) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        var thread = new Worker(body, "weft-worker-" + threadNumber.incrementAndGet());
        thread.setDaemon(true);
        threads.add(thread);
        return thread;
    }

    private void joinOthers(long deadlineNs) {
        try {
            for (Thread thread : threads) {
                if (!thread.equals(Thread.currentThread())) {
                    TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNs - System.nanoTime());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

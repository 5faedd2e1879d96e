package dev.weft.streams.loop;

import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Queue;
import java.util.TreeSet;
import org.agrona.concurrent.ManyToOneConcurrentLinkedQueue;
import org.agrona.concurrent.NanoClock;

/** Runs tasks and timers. What arrives while it waits for the disk is taken together, and shares the next sync. */
public final class Loop {
    private static final System.Logger LOG = System.getLogger(Loop.class.getName());
    private static final int TASKS_PER_CYCLE = 4096;

    private final Queue<Runnable> inbox = new ManyToOneConcurrentLinkedQueue<>();
    private final TreeSet<Timer> timers = new TreeSet<>(
            Comparator.comparingLong((Timer timer) -> timer.dueNs).thenComparingLong(timer -> timer.number));
    private final ArrayDeque<Runnable> soon = new ArrayDeque<>();
    private final ArrayDeque<Runnable> last = new ArrayDeque<>();
    private final NanoClock clock;
    private final long startNs;
    private final Runnable wake;
    private long lastNumber;
    private long cycles;
    private String lastFailure = "";

    /** Runs its task once each time that it is set. */
    public final class Timer {
        private final Runnable task;
        private final long number = ++lastNumber;
        private long dueNs = Long.MAX_VALUE;

        private Timer(Runnable task) {
            this.task = task;
        }

        /** Unless it is set for an earlier time. */
        public void setIn(long delayNs) {
            long wantedNs = nowNs() + Math.min(delayNs, Long.MAX_VALUE / 2);
            if (wantedNs < dueNs) {
                cancel();
                dueNs = wantedNs;
                timers.add(this);
            }
        }

        public void cancel() {
            timers.remove(this);
            dueNs = Long.MAX_VALUE;
        }
    }

    /** The action ends the thread's sleep. */
    public Loop(NanoClock clock, Runnable wake) {
        this.clock = clock;
        this.wake = wake;
        startNs = clock.nanoTime();
    }

    /** Since its start, so that times can be compared as numbers. */
    public long nowNs() {
        return clock.nanoTime() - startNs;
    }

    /** How many it has begun. */
    public long cycles() {
        return cycles;
    }

    /** From any thread. */
    public void execute(Runnable task) {
        inbox.add(task);
        wake.run();
    }

    /** Runs it when the tasks that have arrived are done, or in the next cycle if that time has passed. */
    public void soon(Runnable task) {
        soon.add(task);
    }

    /** Runs it when all else of this cycle is done. */
    public void last(Runnable task) {
        last.add(task);
    }

    public Timer timer(Runnable task) {
        return new Timer(task);
    }

    public void after(long delayNs, Runnable task) {
        timer(task).setIn(delayNs);
    }

    /** Returns how much it has done. */
    public int doWork() {
        cycles++;
        int work = 0;
        for (Runnable task; work < TASKS_PER_CYCLE && (task = inbox.poll()) != null; work++) {
            run(task);
        }
        for (long nowNs = nowNs();
                !timers.isEmpty() && timers.first().dueNs <= nowNs && work < 2 * TASKS_PER_CYCLE;
                work++) {
            Timer timer = timers.first();
            timer.cancel();
            run(timer.task);
        }
        return work + runAll(soon) + runAll(last);
    }

    /** How long the thread may sleep, unless it is woken. */
    public long idleNs() {
        if (!inbox.isEmpty() || !soon.isEmpty() || !last.isEmpty()) {
            return 0;
        }
        return timers.isEmpty() ? Long.MAX_VALUE : Math.max(0, timers.first().dueNs - nowNs());
    }

    private int runAll(ArrayDeque<Runnable> tasks) {
        int count = tasks.size();
        for (int i = 0; i < count; i++) {
            run(tasks.remove());
        }
        return count;
    }

    /** A failure that repeats is logged once. */
    private void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            if (!e.toString().equals(lastFailure)) {
                lastFailure = e.toString();
                LOG.log(Level.ERROR, "The store failed.", e);
            }
            assert false : e;
        }
    }
}

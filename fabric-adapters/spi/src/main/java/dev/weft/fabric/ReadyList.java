package dev.weft.fabric;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A fabric's links, of which a poll or a sleep looks only at those that were marked or whose timer is due. */
@Internal
public final class ReadyList<T extends ReadyList.Task> {
    private final Set<Entry> all = new LinkedHashSet<>();
    private final ArrayDeque<Entry> marked = new ArrayDeque<>();
    private final Queue<Entry> markedElsewhere = new ConcurrentLinkedQueue<>();
    private final TreeSet<Entry> timers = new TreeSet<>(
            (a, b) -> a.dueNs == b.dueNs ? Long.compare(a.number, b.number) : Long.signum(a.dueNs - b.dueNs));
    private final Poller poller;
    private long added;
    private long visits;

    /** What is polled. */
    public interface Task {
        /** Returns the amount of work done. */
        int poll(long nowNs);

        /** How soon it needs a poll even if nobody marks it: zero for at once, and {@code Long.MAX_VALUE} for never. */
        long idleLimitNs(long nowNs);
    }

    /** A task's place in the list. */
    public final class Entry {
        private final T task;
        private final long number = added++;
        private boolean isMarked;
        private boolean isTimed;
        private boolean isRemoved;
        private long dueNs;

        private Entry(T task) {
            this.task = task;
        }

        /** Has the next poll look at the task. Whether the owner may sleep before that is for the task to say. */
        public void mark() {
            if (!isMarked && !isRemoved) {
                isMarked = true;
                marked.add(this);
            }
        }

        /** Like {@link #mark}, but safe from any thread, and it wakes the owner. */
        public void markAndWake() {
            markedElsewhere.add(this);
            poller.wake();
        }

        /** The task is never polled again. */
        public void remove() {
            isRemoved = true;
            all.remove(this);
            cancelTimer();
        }

        private void schedule(long nowNs) {
            long limitNs = isRemoved ? Long.MAX_VALUE : task.idleLimitNs(nowNs);
            if (limitNs == Long.MAX_VALUE) {
                cancelTimer();
            } else if (limitNs <= 0) {
                mark();
            } else if (!isTimed || dueNs != nowNs + limitNs) {
                cancelTimer();
                isTimed = true;
                dueNs = nowNs + limitNs;
                timers.add(this);
            }
        }

        private void cancelTimer() {
            if (isTimed) {
                isTimed = false;
                timers.remove(this);
            }
        }
    }

    public ReadyList(Poller poller) {
        this.poller = poller;
    }

    /** The task starts out marked. */
    public Entry add(T task) {
        var entry = new Entry(task);
        all.add(entry);
        entry.mark();
        return entry;
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    /** How often a poll or a sleep has looked at a task. */
    public long visits() {
        return visits;
    }

    /** A copy, so that they may be removed on the way. */
    public List<T> tasks() {
        var tasks = new ArrayList<T>(all.size());
        all.forEach(entry -> tasks.add(entry.task));
        return tasks;
    }

    /** Polls each task at most once. Those that are marked anew meanwhile wait for the next call. */
    public int poll(long nowNs) {
        for (Entry entry = markedElsewhere.poll(); entry != null; entry = markedElsewhere.poll()) {
            entry.mark();
        }
        while (!timers.isEmpty() && nowNs - timers.first().dueNs >= 0) {
            Entry due = timers.first();
            due.cancelTimer();
            due.mark();
        }
        int work = 0;
        for (int left = marked.size(); left > 0; left--) {
            Entry entry = marked.remove();
            entry.isMarked = false;
            if (!entry.isRemoved) {
                visits++;
                work += entry.task.poll(nowNs);
                entry.schedule(nowNs);
            }
        }
        return work;
    }

    /** How long the owner may sleep. */
    public long idleLimitNs(long nowNs) {
        long limitNs = timers.isEmpty() ? Long.MAX_VALUE : Math.max(0, timers.first().dueNs - nowNs);
        // Going round by hand needs no iterator.
        for (int left = marked.size(); left > 0; left--) {
            Entry entry = marked.remove();
            if (!entry.isRemoved) {
                visits++;
                marked.add(entry);
                limitNs = Math.min(limitNs, entry.task.idleLimitNs(nowNs));
            }
        }
        return markedElsewhere.isEmpty() ? limitNs : 0;
    }
}

package dev.weft.streams.serve;

import dev.weft.streams.disk.IoTask;
import dev.weft.streams.index.Search;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.loop.Loop;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a stream's long searches from holding up the store. A step that needs one is broken off, the search goes on a slice in each turn of
 * the loop, and the step is run again in the turn in which that ends. So a step must search before it changes anything.
 */
public final class Searches {
    /** A new search gets this part of a slice at once, which is all that most need. */
    private static final int FIRST_PART = 16;

    /** To begin anew costs less than to read the subjects of more deleted messages. */
    private static final int MOST_DELETED = 65_536;

    private final ServedStream served;
    private final Map<Search.Query, Job> jobs = new LinkedHashMap<>();
    private final List<Job> begun = new ArrayList<>();

    /** The one whose waiters are being run. */
    private @Nullable Job ending;

    /** The long searches of all streams. A few take turns and the others wait, which bounds their memory and what they add to a publish. */
    static final class Queue {
        private static final int AT_ONCE = 8;

        private final Loop loop;
        private final ArrayDeque<Job> running = new ArrayDeque<>();
        private final ArrayDeque<Job> waiting = new ArrayDeque<>();
        private boolean isDue;

        Queue(Loop loop) {
            this.loop = loop;
        }

        private void plan() {
            while (running.size() < AT_ONCE && !waiting.isEmpty()) {
                running.add(waiting.remove());
            }
            if (!isDue && !running.isEmpty()) {
                isDue = true;
                loop.soon(() -> {
                    Job job = running.element();
                    if (job.takeTurn()) {
                        running.add(job);
                    }
                    running.remove();
                    isDue = false;
                    plan();
                });
            }
        }
    }

    /** Breaks off a step. */
    static final class Unfinished extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final transient Job job;

        private Unfinished(Job job) {
            super("The step cannot wait for a search.", null, false, false);
            this.job = job;
        }

        /** The search is not begun if all who wait have given up by then. Those are run all the same. */
        void then(BooleanSupplier hasGivenUp, Runnable again) {
            job.waiters.add(new Waiter(hasGivenUp, again));
        }
    }

    private record Waiter(BooleanSupplier hasGivenUp, Runnable again) {}

    private final class Job {
        final Search.Query query;
        final List<Waiter> waiters = new ArrayList<>();

        /** The searches that its waiters have needed before it. A step that lost one for the next would never end. */
        final Map<Search.Query, Job> earlier = new HashMap<>();

        /** Itself until it ends, and each later one that has it among those. */
        int keepers = 1;

        long from;
        boolean isOver;

        @Nullable
        Search search;

        Job(Search.Query query, long from) {
            this.query = query;
            this.from = from;
        }

        /** Returns whether it needs another. */
        boolean takeTurn() {
            served.run(this::step);
            return !isOver;
        }

        void step() throws IOException {
            if (!served.stream.content.isIndexed()
                    || (search == null && waiters.stream().allMatch(each -> each.hasGivenUp.getAsBoolean()))) {
                search = null;
                end();
                return;
            } else if (search == null || search.isOutdated()) {
                search = served.stream.content.queries.search(query, from);
                begun.remove(this);
                begun.add(this);
            }
            if (search.step(served.shared.limits.stepBytes())) {
                end();
            }
        }

        void end() {
            if (!isOver) {
                isOver = true;
                jobs.remove(query, this);
                Job outer = ending;
                ending = this;
                waiters.forEach(each -> each.again.run());
                ending = outer;
                earlier.values().forEach(Job::release);
                earlier.clear();
                release();
            }
        }

        void keep(Job done) {
            done.keepers++;
            Optional.ofNullable(earlier.put(done.query, done)).ifPresent(Job::release);
        }

        private void release() {
            if (--keepers == 0) {
                begun.remove(this);
            }
        }
    }

    Searches(ServedStream served) {
        this.served = served;
    }

    /**
     * The messages that a query wants now, from a number on. The set may also have earlier ones and deleted ones, and must not be changed. The
     * index must be ready, and the caller within {@link ServedStream#attempt} or {@link #eventually}.
     */
    public SequenceSet find(Search.Query query, long from) throws IOException {
        return complete(query, from).found();
    }

    /** Likewise, and it returns the search that is done. */
    Search complete(Search.Query query, long from) throws IOException {
        Job done = ending == null || ending.query.equals(query) ? ending : ending.earlier.get(query);
        Search ended = done == null ? null : done.search;
        if (ended != null && ended.from() <= from && !ended.isOutdated() && ended.step(0)) {
            return ended;
        }
        Search search = served.stream.content.queries.search(query, from);
        if (search.step(served.shared.limits.stepBytes() / FIRST_PART)) {
            return search;
        }

        Job job = jobs.get(query);
        if (job == null) {
            job = new Job(query, from);
            jobs.put(query, job);
            served.shared.searches.waiting.add(job);
            served.shared.searches.plan();
        }
        if (ending != null) {
            ending.earlier.values().forEach(job::keep);
            job.keep(ending);
        }
        job.from = Math.min(job.from, from);
        throw new Unfinished(job);
    }

    /** Runs a step for which nobody waits: now, and again after each long search that it needs. */
    public void eventually(IoTask step) throws IOException {
        try {
            step.run();
        } catch (Unfinished unfinished) {
            unfinished.then(() -> false, () -> served.run(() -> eventually(step)));
        }
    }

    void onStored(byte[] subject, long sequence) {
        for (int i = 0; i < begun.size(); i++) {
            Search search = begun.get(i).search;
            if (search != null) {
                search.onChanged(subject, sequence);
            }
        }
    }

    /** Where a subject loses a message, an older one may become its newest, or move up among those that a search skips. */
    void beforeDeleting(SequenceSet sequences) throws IOException {
        for (int i = 0; i < begun.size(); i++) {
            Job job = begun.get(i);
            if (job.search != null
                    && job.query.dependsOnRank()
                    && (job.isOver || !tellSubjects(job.search, sequences))) {
                job.search = null;
            }
        }
    }

    /** The stream is no longer served, which those who wait now find. */
    void close() {
        List.copyOf(jobs.values()).forEach(Job::end);
    }

    /** Returns whether it could. */
    private boolean tellSubjects(Search search, SequenceSet sequences) throws IOException {
        if (sequences.size() > MOST_DELETED) {
            return false;
        }
        Cursor cursor = served.stream.content.log.cursor();
        for (long next = sequences.first(); next != SequenceSet.NONE; next = sequences.ceiling(next + 1)) {
            if (cursor.moveTo(next)) {
                search.onChanged(cursor.subject(), SequenceSet.NONE);
            } else if (served.stream.holdings.live.contains(next)) {
                return false;
            }
        }
        return true;
    }
}

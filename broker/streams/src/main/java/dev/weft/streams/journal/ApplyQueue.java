package dev.weft.streams.journal;

import dev.weft.streams.cluster.Replica;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.loop.Loop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Carries what the replicated log says to the store's thread, in order. */
final class ApplyQueue implements Replica {
    private static final int OVERHEAD = 256;
    private static final long STUCK_NS = TimeUnit.SECONDS.toNanos(5);

    private final Loop loop;
    private final ReplicatedJournal journal;
    private final long maxWaitingBytes;
    private final AtomicLong waitingBytes = new AtomicLong();
    private volatile Health health = new Health("", false);
    private volatile boolean isAsked;
    private long askedNs;

    /** Counts the changes of role, so that what was worked out in one term is never offered in a later one. Guarded by this. */
    private long changes;

    ApplyQueue(Loop loop, ReplicatedJournal journal, long maxWaitingBytes) {
        this.loop = loop;
        this.journal = journal;
        this.maxWaitingBytes = maxWaitingBytes;
    }

    /** Gives the last answer of the store's thread, and asks it again. */
    @Override
    public Health health() {
        if (!isAsked) {
            isAsked = true;
            askedNs = System.nanoTime();
            loop.execute(() -> {
                health = journal.health();
                isAsked = false;
            });
        }
        return System.nanoTime() - askedNs > STUCK_NS
                ? new Health("Its store has stood still for 5 s. Check the disk and the load.", false)
                : health;
    }

    @Override
    public void restore(Snapshot snapshot) {
        add(() -> journal.restore(snapshot.state(), snapshot.position()));
    }

    @Override
    public boolean apply(byte[] command, long end) {
        if (waitingBytes.get() > maxWaitingBytes) {
            return false;
        }
        waitingBytes.addAndGet(command.length + (long) OVERHEAD);
        add(() -> {
            waitingBytes.addAndGet(-command.length - (long) OVERHEAD);
            journal.apply(command, end);
        });
        return true;
    }

    @Override
    public CompletableFuture<Snapshot> snapshot() {
        var result = new CompletableFuture<Snapshot>();
        add(() -> journal.snapshot(result));
        return result;
    }

    @Override
    public synchronized void onLeading(boolean leading) {
        long change = ++changes;
        add(() -> journal.onLeading(leading, change));
    }

    /** Acts unless the role has changed again, of which the store is about to hear. */
    synchronized void ifStill(long change, Runnable action) {
        if (change == changes) {
            action.run();
        }
    }

    private void add(IoTask step) {
        loop.execute(() -> journal.guard(step));
    }
}

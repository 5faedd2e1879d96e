package dev.weft.streams.service;

import dev.weft.streams.cluster.Replica;
import dev.weft.streams.storage.Command;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Carries what the replicated log says to the store's thread, in order. A step that the disk fails is tried again each second, and
 * holds up the rest.
 */
final class ApplyQueue implements Replica {
    private static final long MAX_WAITING_BYTES = 32 * 1024 * 1024;
    private static final int OVERHEAD = 256;

    private final Loop loop;
    private final Replication replication;
    private final AtomicLong waitingBytes = new AtomicLong();

    /** The store's thread alone has these two. */
    private final ArrayDeque<Loop.Task> steps = new ArrayDeque<>();

    private String trouble = "";

    /** Counts the changes of role, so that what was worked out in one term is never offered in a later one. Guarded by this. */
    private long changes;

    ApplyQueue(Loop loop, Replication replication) {
        this.loop = loop;
        this.replication = replication;
    }

    @Override
    public void restore(byte[] snapshot) {
        add(() -> replication.restore(snapshot));
    }

    @Override
    public boolean apply(byte[] command) {
        if (waitingBytes.get() > MAX_WAITING_BYTES) {
            return false;
        }
        waitingBytes.addAndGet(command.length + (long) OVERHEAD);
        add(() -> {
            replication.apply(new Command(command));
            waitingBytes.addAndGet(-command.length - (long) OVERHEAD);
        });
        return true;
    }

    @Override
    public CompletableFuture<byte[]> snapshot() {
        var state = new CompletableFuture<byte[]>();
        add(() -> {
            try {
                state.complete(replication.snapshot());
            } catch (IOException e) {
                state.completeExceptionally(e);
            }
        });
        return state;
    }

    @Override
    public synchronized void onLeading(boolean leading) {
        long change = ++changes;
        add(() -> replication.onLeading(leading, change));
    }

    /** Acts unless the role has changed again, of which the store is about to hear. */
    synchronized void ifStill(long change, Runnable action) {
        if (change == changes) {
            action.run();
        }
    }

    /** Empty unless a step is held up. */
    String trouble() {
        return trouble;
    }

    private void add(Loop.Task step) {
        loop.run(() -> {
            steps.add(step);
            if (steps.size() == 1) {
                runSteps();
            }
        });
    }

    private void runSteps() throws IOException {
        try {
            for (; !steps.isEmpty(); steps.remove()) {
                steps.element().run();
            }
            trouble = "";
        } catch (IOException | RuntimeException e) {
            trouble = String.valueOf((e instanceof IOException disk ? Loop.diskFailure(disk) : e).getMessage());
            loop.after(Service.TICK_NS, this::runSteps);
            throw e;
        }
    }
}

package dev.weft.streams.service;

import dev.weft.client.WeftException;
import dev.weft.client.internal.stream.Batch;
import dev.weft.streams.storage.StoredStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Stores a stream's batches, one {@link GroupCommit} at a time. */
final class StreamAppender {
    private static final int ROUND_BYTES = 4 * 1024 * 1024;

    private final Context context;
    private final StoredStream stream;
    private final Journal journal;
    private final Runnable onAppended;
    private final Queue<Put> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicLong waitingBytes = new AtomicLong();
    private final AtomicBoolean isBusy = new AtomicBoolean();

    /** A batch, and who waits for it. It is told one of the two things, on the loop. */
    interface Put {
        String subject();

        Batch batch();

        int length();

        void onStored(GroupCommit.Result result);

        void onFailed(WeftException cause);
    }

    StreamAppender(Context context, StoredStream stream, Journal journal, Runnable onAppended) {
        this.context = context;
        this.stream = stream;
        this.journal = journal;
        this.onAppended = onAppended;
    }

    /** Safe from any thread. The caller bounds what waits. */
    void add(Put put) {
        waitingBytes.addAndGet(put.length());
        waiting.add(put);
        wake();
    }

    boolean isIdle() {
        return !isBusy.get() && waiting.isEmpty();
    }

    private void wake() {
        if (!waiting.isEmpty() && isBusy.compareAndSet(false, true)) {
            context.loop().run(this::begin);
        }
    }

    private void begin() {
        long expected = Math.min(ROUND_BYTES, waitingBytes.get());
        var group = new GroupCommit(stream, (int) (expected + expected / 16));
        var publishHandler = new ArrayList<Put>();
        var results = new ArrayList<GroupCommit.Result>();
        long room = context.store().room();
        for (Put put = waiting.peek();
                put != null && group.length() < ROUND_BYTES && group.admits(put.batch());
                put = waiting.peek()) {
            waitingBytes.addAndGet(-waiting.remove().length());
            try {
                if (group.length() + (long) put.length() > room) {
                    context.requireRoom(group.length() + (long) put.length());
                }
                results.add(group.add(put.subject(), put.batch()));
                publishHandler.add(put);
            } catch (WeftException e) {
                put.onFailed(e);
            }
        }
        if (group.isEmpty()) {
            end(publishHandler, results, null);
        } else {
            journal.submit(group.finish(), failure -> end(publishHandler, results, failure));
        }
    }

    private void end(List<Put> publishHandler, List<GroupCommit.Result> results, @Nullable WeftException failure) {
        for (int i = 0; i < publishHandler.size(); i++) {
            if (failure == null) {
                publishHandler.get(i).onStored(results.get(i));
            } else {
                publishHandler.get(i).onFailed(failure);
            }
        }
        isBusy.set(false);
        wake();
        onAppended.run();
    }
}

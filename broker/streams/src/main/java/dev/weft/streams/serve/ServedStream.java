package dev.weft.streams.serve;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Filters;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.Start;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.index.Search;
import dev.weft.streams.journal.Journal;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.Holdings;
import dev.weft.streams.state.StoredStream;
import dev.weft.streams.state.Timeline;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream for as long as this store leads it under one edition of its settings. What is said about it waits until what it rests on is committed. */
public final class ServedStream {
    public final Shared shared;
    public final Journal journal;
    public final StoredStream stream;
    public final Views views;
    public final Searches searches;

    private boolean isClosed;

    /** The last message whose repair it has hastened. Others wait for the next tick. */
    private long awaited;

    @SuppressWarnings("this-escape") // its searches only keep it for later
    public ServedStream(Shared shared, Journal journal, StoredStream stream) {
        this.shared = shared;
        this.journal = journal;
        this.stream = stream;
        searches = new Searches(this);
        views = new Views(stream, searches, shared.views);
    }

    public boolean isClosed() {
        return isClosed;
    }

    public void close() {
        isClosed = true;
        views.close();
        searches.close();
    }

    /** Runs a step, unless the stream is no longer served. */
    public void run(IoTask step) {
        if (!isClosed) {
            journal.guard(step);
        }
    }

    /** Likewise, and makes whatever the step throws the call's answer. A step that needs a {@linkplain Searches long search} is run again. */
    public void attempt(Call call, IoTask step) {
        attempt(call, step, () -> {});
    }

    /** The action follows the step's last run, however that ends, or takes its place. */
    public void attempt(Call call, IoTask step, Runnable atLast) {
        if (isClosed) {
            Mesh.refuse(call, Refusal.notNow("The stream has moved or gone."));
            atLast.run();
            return;
        }
        boolean[] waits = {false};
        journal.attempt(call, () -> {
            try {
                step.run();
            } catch (Searches.Unfinished unfinished) {
                waits[0] = true;
                unfinished.then(call::isOver, () -> attempt(call, call.isOver() ? call::complete : step, atLast));
            } catch (RuntimeException e) {
                Refusal refusal = Mesh.refusalOf(e);
                if (refusal == null) {
                    throw e;
                }
                refuse(call, refusal);
            }
        });
        if (!waits[0]) {
            atLast.run();
        }
    }

    /** Whether its index is whole, or can be made so in a moment. */
    public boolean isReady() throws IOException {
        return stream.content.isIndexed() || journal.indexNow(stream);
    }

    public void requireReady() throws IOException {
        if (!isReady()) {
            throw Refusal.notNow("The stream is still being copied or indexed.");
        }
    }

    public void send(Call call, Reply reply) {
        send(call, Mesh.encode(reply), false);
    }

    public void end(Call call, Reply reply) {
        send(call, Mesh.encode(reply), true);
    }

    public void refuse(Call call, Refusal refusal) {
        send(call, refusal.encode(), true);
    }

    public void complete(Call call) {
        whenCommitted(call, call::complete);
    }

    public void send(Call call, Slice reply, boolean isLast) {
        Call.Pending pending = call.prepare(reply, isLast);
        journal.whenCommitted(stream.id, new Journal.Waiter() {
            @Override
            public void onCommitted() {
                pending.send();
            }

            @Override
            public void onFailed(Refusal why) {
                pending.discard();
                Mesh.refuse(call, why);
            }
        });
    }

    public void whenCommitted(Call call, IoTask then) {
        journal.whenCommitted(stream.id, Journal.answering(call, then));
    }

    /** The time for messages that are stored now. If the clock has been corrected, the index may no longer be ready. */
    public long stamp() throws IOException {
        long nowMs = shared.clock.nowMs();
        Timeline timeline =
                stream.timeline().observing(nowMs, shared.clock.hasLeapt(), stream.next(), stream.lastTimeMs());
        if (!timeline.equals(stream.timeline())) {
            journal.apply(new Command.SetClock(stream.id, stream.next(), timeline, nowMs), true);
            journal.hurry(stream);
        }
        return Math.max(nowMs, stream.lastTimeMs());
    }

    /** Of the message that the cursor is at. */
    public long timeOf(long sequence, Cursor cursor) {
        return stream.timeline().timeOf(sequence, cursor.timeMs());
    }

    public long sequenceOf(Start start) throws IOException {
        return switch (start.origin()) {
            case START -> stream.first();
            case SEQUENCE -> Math.max(1, start.value());
            case TIME -> {
                stamp();
                yield stream.content.sequenceAt(start.value());
            }
            case NOW -> stream.next();
            case LAST -> Math.max(stream.first(), stream.holdings.live.last());
            case LAST_PER_SUBJECT ->
                throw new IllegalArgumentException("A consumer cannot begin with the last message of each subject.");
        };
    }

    /** The newest message that matches or may match, or zero. For a pattern it may have to {@linkplain Searches#find search}. */
    public long lastOf(String filter) throws IOException {
        List<byte[]> patterns = Filters.patternsOf(filter);
        Holdings holdings = stream.holdings;
        if (patterns.stream().anyMatch(stream::isCoveredBy)) {
            return holdings.live.last();
        } else if (patterns.size() == 1 && !filter.contains("*") && !filter.contains(">")) {
            return stream.content.queries.last(patterns.get(0));
        }
        SequenceSet matching = searches.find(Search.Query.all(filter), 0);
        return Math.max(matching.common(holdings.live).last(), holdings.unindexed.last());
    }

    /** Deletes messages with no gap for those who have not read them. */
    public void delete(SequenceSet sequences, boolean isOrdered) throws IOException {
        if (!sequences.isEmpty()) {
            searches.beforeDeleting(sequences);
            journal.apply(new Command.Delete(stream.id, sequences.encode(), 0, isOrdered), isOrdered);
        }
    }

    /** Deletes the messages before one, and some others. Whoever has yet to read them is told of a gap. */
    public void dropBefore(long sequence, SequenceSet others, boolean isOrdered) throws IOException {
        journal.apply(
                new Command.Delete(
                        stream.id,
                        stream.holdings.live.between(0, sequence).addAll(others).encode(),
                        sequence,
                        isOrdered),
                isOrdered);
    }

    public Reply.Gap dropped(long from, long until) {
        return new Reply.Gap(
                until,
                false,
                "Messages %d to %d of the stream %s were purged, or removed by its retention, before they were read."
                        .formatted(from, until - 1, stream.name()),
                0);
    }

    /** For a message that could not be read. It is null while another replica may still have that. */
    public Reply.@Nullable Gap lost(long from) {
        SequenceSet lost = stream.holdings.lost;
        if (!lost.contains(from)) {
            if (from > awaited) {
                awaited = from;
                journal.listener.onStreamChanged(journal, stream.id);
            }
            return null;
        }
        long until = from + 1;
        while (lost.contains(until)) {
            until++;
        }
        return new Reply.Gap(until, true, stream.content.describeLoss(from, until), 0);
    }
}

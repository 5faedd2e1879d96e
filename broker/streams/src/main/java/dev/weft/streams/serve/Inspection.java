package dev.weft.streams.serve;

import dev.weft.protocol.stream.Filters;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.index.Search;
import dev.weft.streams.index.Tally;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.LongArrayList;

/** Tells what a stream has: its subjects, its times and its holes. */
public final class Inspection {
    /** Beyond so many messages, the number of subjects may be as old as this, unless their number has changed by an eighth. */
    private static final long MOST_COUNTED_AT_ONCE = 100_000;

    private static final long COUNT_LASTS_NS = TimeUnit.SECONDS.toNanos(10);
    private static final int MOST_DELETED = 100_000;

    private final ServedStream served;
    private final StoredStream stream;
    private long subjects;
    private long countedMessages;
    private long countedNs;

    public Inspection(ServedStream served) {
        this.served = served;
        stream = served.stream;
    }

    /** It may have to {@linkplain Searches#find search}. */
    public Reply answer(UseRequest.Inspect request, StreamFacts facts, long createdMs) throws IOException {
        SequenceSet live = stream.holdings.live;
        Tally tally =
                request.subjects().isEmpty() ? new Tally(0) : tally(request.subjects(), Math.max(0, request.offset()));
        if (request.countsSubjects()) {
            countSubjects();
        }
        Cursor cursor = stream.content.log.cursor();
        long firstMs = !live.isEmpty() && cursor.moveTo(live.first()) ? served.timeOf(live.first(), cursor) : 0;
        var deleted = new LongArrayList();
        if (request.listsDeleted() && !live.isEmpty()) {
            var holes = new SequenceSet();
            holes.add(live.first(), stream.next());
            holes.removeAll(live);
            holes.between(0, holes.select(MOST_DELETED)).forEach(deleted::addLong);
        }
        return new Reply.State(
                facts,
                createdMs,
                firstMs,
                stream.next() > 1 ? stream.lastTimeMs() : 0,
                stream.consumers.size(),
                subjects,
                tally.subjects(),
                tally.names(),
                tally.counts(),
                deleted.toLongArray());
    }

    private void countSubjects() throws IOException {
        long messages = stream.holdings.live.size();
        if (messages <= MOST_COUNTED_AT_ONCE) {
            count();
            return;
        }
        boolean isOff = Math.abs(messages - countedMessages) > messages / 8;
        if (isOff || served.shared.loop.nowNs() - countedNs > COUNT_LASTS_NS) {
            // This one goes on, even if the client gives up.
            countedNs = served.shared.loop.nowNs();
            served.searches.eventually(this::count);
        }
        if (isOff && countedMessages != messages) {
            count();
        }
    }

    private void count() throws IOException {
        if (served.isReady()) {
            subjects = tally(Filters.ALL, Integer.MAX_VALUE).subjects();
            countedMessages = stream.holdings.live.size();
        }
    }

    private Tally tally(String filter, int offset) throws IOException {
        return Objects.requireNonNull(served.searches
                .complete(Search.Query.tallying(filter, offset), 0)
                .tally());
    }
}

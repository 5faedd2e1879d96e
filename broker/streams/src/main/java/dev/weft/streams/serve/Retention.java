package dev.weft.streams.serve;

import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamRules;
import dev.weft.streams.index.IndexQueries;
import dev.weft.streams.index.Search;
import dev.weft.streams.index.StreamIndex;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.log.StoredMessage;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.state.Producers;
import dev.weft.streams.state.StoredStream;
import dev.weft.streams.state.Timeline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;

/** Keeps a stream within its limits, and acts when a message's time has come: it expires, or enters the stream. */
public final class Retention {
    private static final int TIMERS_AT_ONCE = 4096;
    private static final long SHORTEST_AGING_MS = 200;

    /** It looks again after so long at most, since the clock may be changed. */
    private static final long LONGEST_WAIT_MS = 10_000;

    private static final long RETRY_MS = 1000;

    private final ServedStream served;
    private final StoredStream stream;
    private final SequenceSet live;
    private final Appender appender;
    private final LongPredicate isWanted;
    private final SubjectLimit subjectLimit;
    private final Loop.Timer timer;

    /** The timers before this one have been dealt with. */
    private IndexQueries.Timer passed = new IndexQueries.Timer(0, 0, 0);

    private Timeline timeline;
    private long dueMs = Long.MAX_VALUE;
    private boolean isAging;

    /** The test says whether some consumer is not done with a message. */
    Retention(ServedStream served, Appender appender, LongPredicate isWanted) {
        this.served = served;
        this.appender = appender;
        this.isWanted = isWanted;
        stream = served.stream;
        subjectLimit = new SubjectLimit(served);
        live = stream.holdings.live;
        timeline = stream.timeline();
        timer = served.shared.loop.timer(() -> served.run(this::expire));
    }

    public void start() {
        timer.setIn(0);
    }

    public void close() {
        timer.cancel();
        subjectLimit.close();
    }

    /** What these settings would drop at once, besides the messages before {@link #keptFrom}. It may have to {@linkplain Searches#find search}. */
    public SequenceSet beyondSubjectLimit(StreamConfig config) throws IOException {
        return config.maxPerSubject() == 0
                ? new SequenceSet()
                : served.searches
                        .find(new Search.Query(">", 0, config.maxPerSubject()), 0)
                        .common(live);
    }

    /** The oldest message that these settings would keep now, or a number before it. */
    public long keptFrom(StreamConfig config) throws IOException {
        return Math.max(
                withinSize(config),
                config.maxAgeMs() == 0 ? 0 : stream.content.sequenceAt(served.stamp() - config.maxAgeMs() + 1));
    }

    /** Drops at once all that the settings do not allow, given what is {@link #beyondSubjectLimit}. */
    public void enforce(SequenceSet beyond) throws IOException {
        served.delete(beyond, false);
        dropBefore(withinSize(stream.config()));
        expire();
    }

    /** So that nobody sees a message that has expired a moment ago. */
    public void expireIfDue(long nowMs) throws IOException {
        if (nowMs >= dueMs) {
            expire();
        }
    }

    void onStored(List<StoredMessage> all, List<StoredMessage> visible) throws IOException {
        StreamConfig config = stream.config();
        for (int i = stream.content.index.hasTimers() ? 0 : all.size(); i < all.size(); i++) {
            long messageDueMs = StreamIndex.dueMs(
                    served.shared.headers.read(all.get(i).body()), all.get(i).timeMs());
            passed = messageDueMs <= passed.dueMs() ? new IndexQueries.Timer(messageDueMs, 0, 0) : passed;
            wakeAt(messageDueMs, all.get(i).timeMs());
        }
        if (config.maxAgeMs() > 0 && !isAging && !visible.isEmpty()) {
            isAging = true;
            wakeAt(visible.get(0).timeMs() + config.maxAgeMs(), visible.get(0).timeMs());
        }
        if (config.maxPerSubject() > 0) {
            served.delete(subjectLimit.superseded(visible, config.maxPerSubject()), false);
        }
        if (config.rules().rollUps() == StreamRules.RollUps.ANY) {
            served.delete(rolledUp(visible, config.maxPerSubject() == 0), false);
        }
        if (config.keeping() == StreamConfig.Keeping.INTEREST) {
            served.delete(
                    SequenceSet.of(visible.stream()
                            .mapToLong(StoredMessage::sequence)
                            .filter(isWanted.negate())
                            .toArray()),
                    false);
        }
        dropBefore(withinSize(config));
    }

    /** What these messages replace: all before them, or those of their subjects if no limit has seen to that. */
    private SequenceSet rolledUp(List<StoredMessage> messages, boolean withSubjects) throws IOException {
        var replaced = new SequenceSet();
        for (StoredMessage message : messages) {
            long rollUp = served.shared.headers.read(message.body()).get(StoreHeaders.Option.ROLL_UP);
            if (rollUp == StoreHeaders.ROLL_UP_ALL) {
                replaced.addAll(live.between(0, message.sequence()));
            } else if (rollUp != StoreHeaders.ABSENT && withSubjects) {
                stream.content.queries.newestFirst(message.subject(), sequence -> {
                    if (sequence < message.sequence()) {
                        replaced.add(sequence);
                    }
                    return true;
                });
            }
        }
        return replaced;
    }

    /** The newest message stays, however large it is. */
    private long withinSize(StreamConfig config) throws IOException {
        if (config.refusesWhenFull()) {
            return 0;
        }
        long from = config.maxMessages() > 0 && live.size() > config.maxMessages()
                ? live.select(live.size() - config.maxMessages())
                : 0;
        if (config.maxBytes() == 0 || stream.content.log.liveBytes() <= config.maxBytes()) {
            return from;
        }
        Cursor cursor = stream.content.log.cursor();
        long next = live.first();
        for (long excess = stream.content.bytes(true) - config.maxBytes(), last = live.last();
                excess > 0 && next < last;
                next = live.ceiling(next + 1)) {
            excess -= cursor.moveTo(next) ? cursor.size() : 0;
        }
        return Math.max(from, Math.min(next, stream.next()));
    }

    private void dropBefore(long sequence) throws IOException {
        if (sequence > stream.first()) {
            served.dropBefore(live.between(0, sequence).last() + 1, new SequenceSet(), false);
        }
    }

    private void expire() throws IOException {
        dueMs = Long.MAX_VALUE;
        isAging = false;
        if (stream.config().maxAgeMs() == 0 && stream.content.isIndexed() && !stream.content.index.hasTimers()) {
            return;
        }
        long nowMs = served.stamp();
        if (!timeline.equals(stream.timeline())) {
            timeline = stream.timeline();
            passed = new IndexQueries.Timer(0, 0, 0);
        }
        if (served.isReady()) {
            age(nowMs);
            runTimers(nowMs);
        } else {
            wakeAt(nowMs + RETRY_MS, nowMs);
        }
    }

    private void age(long nowMs) throws IOException {
        long maxAgeMs = stream.config().maxAgeMs();
        if (maxAgeMs == 0 || live.isEmpty()) {
            return;
        }
        Cursor cursor = stream.content.log.cursor();
        long oldest = cursor.seek(live.first());
        long storedMs = oldest == SequenceSet.NONE ? stream.lastTimeMs() : served.timeOf(oldest, cursor);
        long agingMs = served.shared.clock.agingMs(storedMs, storedMs + maxAgeMs);
        if (agingMs >= storedMs + maxAgeMs) {
            dropBefore(oldest == SequenceSet.NONE ? stream.next() : stream.content.sequenceAt(agingMs - maxAgeMs + 1));
        }
        isAging = true;
        wakeAt(nowMs + Math.max(SHORTEST_AGING_MS, storedMs + maxAgeMs - agingMs), nowMs);
    }

    private void runTimers(long nowMs) throws IOException {
        var due = new ArrayList<IndexQueries.Timer>();
        stream.content.queries.timersFrom(passed, each -> {
            boolean takes = each.dueMs() <= nowMs && due.size() < TIMERS_AT_ONCE;
            if (!takes) {
                wakeAt(each.dueMs(), nowMs);
            }
            return takes && due.add(each);
        });
        var gone = new SequenceSet();
        var released = new ArrayList<StoredMessage>();
        Cursor cursor = stream.content.log.cursor();
        boolean isHeld = false;
        long bytes = 0;
        for (IndexQueries.Timer each : due) {
            boolean waits = each.dueMs() > served.shared.clock.agingMs(each.storedMs(), each.dueMs());
            if (!waits && live.contains(each.sequence())) {
                gone.add(each.sequence());
            } else if (!waits && bytes > served.shared.limits.stepBytes()) {
                wakeAt(nowMs, nowMs);
                break;
            } else if (!waits) {
                StoredMessage message = stream.content.read(cursor, each.sequence());
                waits = message == null
                        ? served.lost(each.sequence()) == null
                        : !served.journal.hasRoomFor(bytes + message.body().length());
                if (message != null && !waits) {
                    released.add(new StoredMessage(
                            stream.next() + released.size(),
                            message.subject(),
                            nowMs,
                            StoreHeaders.admitted(message.body())));
                    bytes += message.body().length();
                    gone.add(each.sequence());
                }
            }
            isHeld |= waits;
            passed = isHeld ? passed : each;
        }
        if (isHeld) {
            wakeAt(nowMs + RETRY_MS, nowMs);
        }
        served.delete(gone, false);
        if (!released.isEmpty()) {
            appender.append(released, Producers.Outcome.NONE, true);
        }
    }

    private void wakeAt(long timeMs, long nowMs) {
        if (timeMs < dueMs) {
            dueMs = timeMs;
            timer.setIn(TimeUnit.MILLISECONDS.toNanos(Math.max(0, Math.min(LONGEST_WAIT_MS, timeMs - nowMs))));
        }
    }
}

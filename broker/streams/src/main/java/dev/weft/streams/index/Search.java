package dev.weft.streams.index;

import dev.weft.protocol.stream.Filters;
import dev.weft.streams.log.SequenceSet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the subjects that match a pattern, a step at a time. The stream may change between two steps. A subject that changes behind it
 * is looked at again, so what it finds is true of the moment at which it ends.
 */
public final class Search {
    /** What an entry and each of its messages count for in a step, whose size is in bytes. */
    private static final int ENTRY_COST = 64;

    private static final int MESSAGE_COST = 4;

    private final StreamIndex index;
    private final IndexQueries queries;
    private final SequenceSet live;
    private final Query query;
    private final long from;
    private final long edition;
    private final List<byte[]> patterns;
    private final @Nullable Tally tally;
    private final byte[] prefix;
    private final SequenceSet found = new SequenceSet();
    private final LongArrayList sequences = new LongArrayList();

    /** The subjects to look at again, each with the first message that it has got since. */
    private final Map<ByteBuffer, Long> changed = new LinkedHashMap<>();

    private byte[] nextKey;
    private byte[] subject = {};
    private boolean matches;
    private long rank;
    private boolean isDone;

    /**
     * Which of the live messages that match are wanted.
     *
     * @param newestUntil before this number, only the newest of a subject is
     * @param skipped so many of each subject's newest are not
     * @param tallyFrom unless it is negative, no message is wanted, but a {@link Tally} with this offset
     */
    public record Query(String filter, long newestUntil, long skipped, int tallyFrom) {
        public Query(String filter, long newestUntil, long skipped) {
            this(filter, newestUntil, skipped, -1);
        }

        public static Query tallying(String filter, int offset) {
            return new Query(filter, 0, 0, offset);
        }

        public static Query all(String filter) {
            return new Query(filter, 0, 0);
        }

        /** Whether the deletion of a message can change which others are wanted. */
        public boolean dependsOnRank() {
            return newestUntil > 0 || skipped > 0;
        }

        /** The rank counts the newer messages of its subject. */
        private boolean wants(long sequence, long rank) {
            return rank >= skipped && (rank == 0 || sequence >= newestUntil);
        }
    }

    Search(StreamIndex index, IndexQueries queries, SequenceSet live, Query query, long from) {
        this.index = index;
        this.queries = queries;
        this.live = live;
        this.query = query;
        this.from = from;
        edition = index.edition();
        patterns = Filters.patternsOf(query.filter);
        prefix = patterns.stream()
                .map(Keys::patternPrefix)
                .reduce((one, other) ->
                        Arrays.equals(one, other) ? one : Arrays.copyOf(one, Arrays.mismatch(one, other)))
                .orElseThrow();
        tally = query.tallyFrom < 0 ? null : new Tally(query.tallyFrom);
        nextKey = prefix;
        isDone = from >= index.next();
    }

    /** It looks at no message before this one. */
    public long from() {
        return from;
    }

    /** Whether the index has been made anew since it began, which makes it worthless. */
    public boolean isOutdated() {
        return edition != index.edition();
    }

    /** All that is wanted, once a step has said true. It may also have messages that have been deleted meanwhile. */
    public SequenceSet found() {
        return found;
    }

    /** Null unless the query asks for one. Each subject is counted as it was when the search passed it. */
    public @Nullable Tally tally() {
        return tally;
    }

    /** Returns whether it is done. */
    public boolean step(long bytes) throws IOException {
        if (!isDone && bytes > 0) {
            scan(bytes);
        }
        ByteBuffer unfinished = ByteBuffer.wrap(isDone ? new byte[0] : subject);
        for (Map.Entry<ByteBuffer, Long> each : changed.entrySet()) {
            if (!each.getKey().equals(unfinished)) {
                lookAgain(each.getKey().array(), each.getValue());
            }
        }
        changed.keySet().removeIf(each -> !each.equals(unfinished));
        return isDone;
    }

    /** The subject has got this message, or with {@link SequenceSet#NONE} has lost one. It keeps the array. */
    public void onChanged(byte[] other, long sequence) {
        if (tally == null
                && (isDone || Arrays.compareUnsigned(other, subject) <= 0)
                && Filters.matches(patterns, other)) {
            changed.merge(ByteBuffer.wrap(other), sequence, Math::min);
        }
    }

    private void scan(long bytes) throws IOException {
        long least = Math.max(from, live.first());
        Entries entries = index.from(nextKey, run -> run.until() > least);
        for (long left = bytes; entries.next() && Keys.startsWith(entries.key(), prefix); ) {
            byte[] key = entries.key();
            if (!Arrays.equals(subject, 0, subject.length, key, 1, key.length - Long.BYTES - 1)) {
                subject = Keys.subjectOf(key);
                matches = Filters.matches(patterns, subject);
                rank = 0;
            }
            if (matches) {
                Keys.readPostings(key, entries.value(), sequences);
                for (int i = sequences.size() - 1; i >= 0 && sequences.getLong(i) >= least; i--) {
                    if (live.contains(sequences.getLong(i))) {
                        onLive(sequences.getLong(i));
                    }
                }
            }
            left -= ENTRY_COST + (matches ? MESSAGE_COST * sequences.size() : 0);
            if (left <= 0) {
                // A merge may give an entry another key, but none that crosses this one.
                nextKey = Keys.withSequence(Keys.subjectPrefix(subject), Keys.sequenceOf(key) - 1);
                return;
            }
        }
        isDone = true;
    }

    private void onLive(long sequence) {
        if (tally != null) {
            tally.onMessage(subject, rank++);
        } else if (query.wants(sequence, rank++)) {
            found.add(sequence);
        }
    }

    /** Past those that are skipped, it ends at the first older message about which it was right. */
    private void lookAgain(byte[] changedSubject, long firstNew) throws IOException {
        long[] newer = {0};
        queries.newestFirst(changedSubject, sequence -> {
            if (sequence < from) {
                return false;
            }
            boolean isWanted = query.wants(sequence, newer[0]);
            boolean wasRight = isWanted == found.contains(sequence);
            if (isWanted) {
                found.add(sequence);
            } else {
                found.remove(sequence);
            }
            return newer[0]++ <= query.skipped || sequence >= firstNew || !wasRight;
        });
    }
}

package dev.weft.streams.index;

import dev.weft.protocol.Subjects;
import dev.weft.streams.log.SequenceSet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.agrona.collections.LongArrayList;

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
    private final byte[] pattern;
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
     */
    public record Query(String filter, long newestUntil, long skipped) {
        public static Query all(String filter) {
            return new Query(filter, 0, 0);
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
        pattern = Subjects.requirePattern(query.filter);
        prefix = Keys.patternPrefix(pattern);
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
        if ((isDone || Arrays.compareUnsigned(other, subject) <= 0) && Subjects.matches(pattern, other)) {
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
                matches = Subjects.matches(pattern, subject);
                rank = 0;
            }
            if (matches) {
                Keys.readPostings(key, entries.value(), sequences);
                for (int i = sequences.size() - 1; i >= 0 && sequences.getLong(i) >= least; i--) {
                    if (live.contains(sequences.getLong(i)) && query.wants(sequences.getLong(i), rank++)) {
                        found.add(sequences.getLong(i));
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

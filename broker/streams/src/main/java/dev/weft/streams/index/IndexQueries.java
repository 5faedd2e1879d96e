package dev.weft.streams.index;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import dev.weft.streams.disk.Checksums;
import dev.weft.streams.log.SequenceSet;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.agrona.collections.LongArrayList;

/** What is asked of a stream's index. Each costs what it finds, and for a pattern the subjects that begin as that does. */
public final class IndexQueries {
    /** For an id whose message is not known. */
    public static final long ANY_CONTENT = 0;

    private final StreamIndex index;
    private final StreamIndex.Owner owner;
    private final SequenceSet live;
    private final SequenceSet unindexed;
    private final LongArrayList sequences = new LongArrayList();

    /** A message that expires, or enters its stream, at a time. */
    public record Timer(long dueMs, long sequence, long storedMs) {}

    /** Visits the live messages of subjects. */
    @FunctionalInterface
    public interface Visitor {
        /** The rank counts the newer ones of its subject. */
        void visit(long sequence, long rank);
    }

    /** The sets have the messages that readers see, and those of them whose subjects are not known. */
    public IndexQueries(StreamIndex index, StreamIndex.Owner owner, SequenceSet live, SequenceSet unindexed) {
        this.unindexed = unindexed;
        this.index = index;
        this.owner = owner;
        this.live = live;
    }

    /** The checksums of a message's subject and payload. */
    public static long contentOf(byte[] subject, Slice body) {
        return (long) Checksums.of(Bytes.of(subject)) << Integer.SIZE
                | Integer.toUnsignedLong(Checksums.of(body.payload()));
    }

    /** A repeat has the id of an earlier message, and its subject or its payload. One that has neither got the id when headers were passed on. */
    public static boolean isRepeat(long content, long earlier) {
        return earlier == ANY_CONTENT
                || (int) content == (int) earlier
                || content >>> Integer.SIZE == earlier >>> Integer.SIZE;
    }

    /** The number of the message that one with this id and {@linkplain #contentOf content} repeats, or zero. */
    public long repeated(Bytes id, long content) throws IOException {
        long oldestMs = owner.oldestIdMs();
        long[] found = {0};
        index.lookUp(Keys.idPrefix(id), run -> run.ids() > 0 && run.newestIdMs() >= oldestMs, (key, value) -> {
            var in = new ByteReader(value);
            if (owner.timeOfId(Keys.sequenceOf(key), in.getLong()) >= oldestMs && isRepeat(content, in.getLong())) {
                found[0] = Keys.sequenceOf(key);
            }
            return true;
        });
        return found[0];
    }

    /** Gives a subject's live messages, the newest first, for as long as the visitor says true. */
    public void newestFirst(byte[] subject, LongPredicate visitor) throws IOException {
        long first = live.first();
        index.lookUp(Keys.subjectPrefix(subject), run -> run.until() > first, (key, value) -> {
            Keys.readPostings(key, value, sequences);
            for (int i = sequences.size() - 1; i >= 0; i--) {
                if (live.contains(sequences.getLong(i)) && !visitor.test(sequences.getLong(i))) {
                    return false;
                }
            }
            return Keys.sequenceOf(key) > first;
        });
    }

    /** The newest live message that matches or may match, or zero. */
    public long last(byte[] pattern) throws IOException {
        long[] found = {0};
        if (Keys.isWholeSubject(Keys.patternPrefix(pattern))) {
            newestFirst(pattern, sequence -> {
                found[0] = sequence;
                return false;
            });
        } else {
            forEach(pattern, 0, (sequence, rank) -> found[0] = Math.max(found[0], sequence));
        }
        return Math.max(found[0], unindexed.last());
    }

    /** Visits the live messages that match, from a number on: subject by subject, and of each the newest first. */
    public void forEach(byte[] pattern, long from, Visitor visitor) throws IOException {
        byte[] prefix = Keys.patternPrefix(pattern);
        long least = Math.max(from, live.first());
        byte[] subject = {};
        boolean matches = false;
        long rank = 0;
        for (Entries entries = index.from(prefix, run -> run.until() > least);
                entries.next() && Keys.startsWith(entries.key(), prefix); ) {
            byte[] key = entries.key();
            if (!Arrays.equals(subject, 0, subject.length, key, 1, key.length - Long.BYTES - 1)) {
                subject = Keys.subjectOf(key);
                matches = Subjects.matches(pattern, subject);
                rank = 0;
            }
            if (matches) {
                Keys.readPostings(key, entries.value(), sequences);
                for (int i = sequences.size() - 1; i >= 0 && sequences.getLong(i) >= least; i--) {
                    if (live.contains(sequences.getLong(i))) {
                        visitor.visit(sequences.getLong(i), rank++);
                    }
                }
            }
        }
    }

    /** Gives the timers of kept messages from this one on, in the order in which they are due, for as long as the visitor says true. */
    public void timersFrom(Timer from, Predicate<Timer> visitor) throws IOException {
        for (Entries entries = index.from(Keys.timer(from.dueMs, from.sequence), run -> run.timers() > 0);
                entries.next(); ) {
            long sequence = Keys.sequenceOf(entries.key());
            if (owner.isKept(sequence)
                    && !visitor.test(new Timer(
                            Keys.dueOf(entries.key()), sequence, new ByteReader(entries.value()).getLong()))) {
                return;
            }
        }
    }
}

package dev.weft.streams.index;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import dev.weft.streams.disk.Checksums;
import dev.weft.streams.log.SequenceSet;
import java.io.IOException;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.agrona.collections.LongArrayList;

/** What is asked of a stream's index. Each costs what it finds, and for a pattern the subjects that begin as that does. */
public final class IndexQueries {
    /** For an id whose message is not known, or does not matter. */
    public static final long ANY_CONTENT = 0;

    private final StreamIndex index;
    private final StreamIndex.Owner owner;
    private final SequenceSet live;
    private final SequenceSet unindexed;
    private final LongArrayList sequences = new LongArrayList();

    /** A message that expires, or enters its stream, at a time. */
    public record Timer(long dueMs, long sequence, long storedMs) {}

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
                || content == ANY_CONTENT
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

    /** The newest live message that has or may have this subject, or zero. */
    public long last(byte[] subject) throws IOException {
        long[] found = {0};
        newestFirst(subject, sequence -> {
            found[0] = sequence;
            return false;
        });
        return Math.max(found[0], unindexed.last());
    }

    /** Begins one, for the messages from this number on. */
    public Search search(Search.Query query, long from) {
        return new Search(index, this, live, query, from);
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

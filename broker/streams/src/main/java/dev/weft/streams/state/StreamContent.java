package dev.weft.streams.state;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.StreamFiles;
import dev.weft.streams.index.IndexQueries;
import dev.weft.streams.index.StreamIndex;
import dev.weft.streams.log.Compaction;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.MessageLog;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.log.StoredMessage;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The bytes of one stream's messages on this disk, with their index. It keeps the {@link Holdings} true about what is missing. */
public final class StreamContent {
    private static final System.Logger LOG = System.getLogger(StreamContent.class.getName());
    private static final Pattern NUMBERED = Pattern.compile("[0-9]+\\.(log|index)");

    public final MessageLog log;
    public final StreamIndex index;
    public final IndexQueries queries;

    final StreamFiles files;

    @Nullable
    Compaction compaction;

    private final StoredStream stream;
    private final Holdings holdings;
    private final boolean isReplicated;
    private final StoreHeaders headers = new StoreHeaders();
    private long damages;
    private String damage = "";

    /** What a checkpoint keeps of it. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Saved(MessageLog.Saved log, StreamIndex.Saved index, byte[] absent, byte[] unindexed) {
        static final Saved EMPTY = new Saved(MessageLog.Saved.EMPTY, StreamIndex.Saved.EMPTY, new byte[0], new byte[0]);
    }

    StreamContent(StoredStream stream, Path directory, Storage storage, Saved saved, boolean isReplicated) {
        this.stream = stream;
        this.isReplicated = isReplicated;
        holdings = stream.holdings;
        files = new StreamFiles(directory, storage.disk(), storage.openFiles(), storage.writes());
        log = new MessageLog(files, storage.reads(), storage.limits(), saved.log);
        index = new StreamIndex(files, storage.pages(), storage.limits(), stream, saved.index);
        queries = new IndexQueries(index, stream, holdings.live, holdings.unindexed);
        holdings.unindexed.addAll(SequenceSet.decode(saved.unindexed));
        onAbsent(SequenceSet.decode(saved.absent));
    }

    /** How many damaged places it has met since it was opened. */
    public long damages() {
        return damages;
    }

    /** For people: what is lost, or else empty. */
    public String trouble() {
        return holdings.lost.isEmpty() ? "" : describeLoss(holdings.lost.first(), holdings.lost.last() + 1);
    }

    /** For people. */
    public String describeLoss(long from, long until) {
        return "Messages %d to %d of the stream %s are damaged or missing, in %s. Check the disk, and restore a backup."
                .formatted(from, until - 1, stream.name(), log.placeOf(from));
    }

    /** Whether the index knows all messages, as it must before the stream is served. */
    public boolean isIndexed() {
        return index.next() >= stream.next();
    }

    /** What its messages take on this disk. After very many deletions it is too high for a moment, unless it is to be exact. */
    public long bytes(boolean isExact) throws IOException {
        log.countDeleted(holdings, isExact ? Integer.MAX_VALUE : 10_000);
        return log.liveBytes();
    }

    /**
     * Moves the cursor to a kept message, and returns whether it is there. If not, it is wanted or lost from then on, with those behind it
     * that are missing too.
     */
    public boolean find(Cursor cursor, long sequence) throws IOException {
        if (holdings.wanted.contains(sequence) || holdings.lost.contains(sequence)) {
            return false;
        }
        long found = cursor.seek(sequence);
        if (found != sequence) {
            onDamaged(holdings.keptBetween(sequence, found));
        }
        return found == sequence;
    }

    /** Likewise, for all of it. It is good until any cursor moves. */
    public @Nullable StoredMessage read(Cursor cursor, long sequence) throws IOException {
        StoredMessage message = find(cursor, sequence) ? cursor.message() : null;
        if (message == null) {
            onDamaged(SequenceSet.of(sequence));
        }
        return message;
    }

    /** The first message that is kept and was stored at this time or later, or else the next to come. */
    public long sequenceAt(long timeMs) throws IOException {
        Cursor cursor = log.cursor();
        long low = stream.first();
        for (long high = stream.next(); low < high; ) {
            long middle = (low + high) >>> 1;
            long found = cursor.seek(middle);
            if (found < high && stream.timeline().timeOf(found, cursor.timeMs()) < timeMs) {
                low = found + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Kept messages could not be read. */
    public void onDamaged(SequenceSet sequences) {
        SequenceSet news = sequences.removeAll(holdings.absent());
        if (!news.isEmpty()) {
            onAbsent(news);
            String detail = describeLoss(news.first(), news.last() + 1);
            damages += detail.equals(damage) ? 0 : 1;
            damage = detail;
            LOG.log(
                    Level.ERROR,
                    isReplicated
                            ? detail.replace("and restore a backup.", "which is mended from the other replicas.")
                            : detail);
        }
    }

    /** Writes those of the messages that it wants. The blocks have been checked, and are in order. */
    public void mend(Bytes blocks) throws IOException {
        var messages = new TreeMap<Long, StoredMessage>();
        StoredMessage.forEach(blocks, message -> {
            if (holdings.wanted.contains(message.sequence())) {
                messages.put(message.sequence(), message);
                stream.onWritten(message.subject());
            }
        });
        abandonCompaction();
        while (!messages.isEmpty()) {
            long first = messages.firstKey();
            long until;
            if (log.surrounds(first)) {
                Compaction mending = Compaction.mending(log, holdings, messages);
                while (!mending.step(Integer.MAX_VALUE / 4)) {
                    // A segment is mended at one go.
                }
                mending.finish();
                until = mending.end();
                onDamaged(mending.damaged);
            } else {
                until = log.nextSurrounded(first);
                var out = new BlockWriter(blocks.length());
                messages.headMap(until).values().forEach(message -> message.writeTo(out));
                log.append(out.finish(), false);
            }
            messages.headMap(until).keySet().forEach(holdings.wanted::remove);
            messages.headMap(until).clear();
        }
    }

    /** No other replica has them either. */
    public void giveUp(SequenceSet sequences) {
        SequenceSet given = sequences.common(holdings.wanted);
        holdings.wanted.removeAll(given);
        holdings.lost.addAll(given);
    }

    /** Tells the index of so many bytes of the messages that it lacks. Returns whether it got any further. */
    public boolean indexMore(long bytes) throws IOException {
        long began = index.next();
        Cursor cursor = log.cursor();
        for (long taken = 0; !isIndexed() && taken < bytes; ) {
            long found = Math.min(stream.next(), cursor.seek(index.next()));
            StoredMessage message = found < stream.next() ? cursor.message() : null;
            long until = message == null ? Math.min(stream.next(), found + 1) : found;
            if (until > index.next()) {
                onDamaged(holdings.keptBetween(index.next(), until));
                long passed = Math.min(until, holdings.wanted.ceiling(index.next()));
                holdings.unindexed.addAll(holdings.live.between(index.next(), passed));
                index.passTo(passed);
            }
            if (index.next() < until) {
                break;
            } else if (message != null) {
                holdings.unindexed.remove(found);
                index.add(
                        message, headers.read(message.body()), stream.timeline().timeOf(found, message.timeMs()));
                taken += Block.HEADER_LENGTH + message.body().length();
            }
        }
        return index.next() > began;
    }

    /** Returns the time of the last message. */
    long append(Bytes blocks, long from, long until, boolean hasRoom) throws IOException {
        boolean indexes = hasRoom && index.next() == from;
        if (hasRoom && blocks.length() > 0) {
            log.append(blocks, !log.surrounds(from - 1) && holdings.wanted.contains(from - 1));
        }
        long[] timeMs = {0};
        StoredMessage.forEach(blocks, message -> {
            timeMs[0] = message.timeMs();
            (headers.read(message.body()).isHidden() ? holdings.hidden : holdings.live).add(message.sequence());
            stream.onWritten(message.subject());
            if (indexes) {
                index.add(message, headers, message.timeMs());
            } else if (!hasRoom) {
                holdings.wanted.add(message.sequence());
            }
        });
        if (indexes) {
            index.passTo(until);
        }
        return timeMs[0];
    }

    void onAbsent(SequenceSet sequences) {
        (isReplicated ? holdings.wanted : holdings.lost).addAll(sequences);
    }

    /** Timers are kept by the time at which they are due, so those are worked out again. */
    void onTimesChanged() {
        if (index.hasTimers()) {
            index.forgetFrom(1);
        }
    }

    void abandonCompaction() {
        if (compaction != null) {
            compaction.abandon();
            compaction = null;
        }
    }

    Saved save() throws IOException {
        return new Saved(log.save(), index.save(), holdings.absent().encode(), holdings.unindexed.encode());
    }

    /** Deletes the files that were made after the last checkpoint, or that it has made needless. */
    void tidy(Disk disk, List<Path> listed) throws IOException {
        Set<Path> present = new HashSet<>(listed);
        index.forgetFilesOtherThan(present);
        Stream.concat(log.paths(), index.paths()).forEach(present::remove);
        for (Path each : present) {
            if (NUMBERED.matcher(each.getFileName().toString()).matches()) {
                disk.delete(each);
            }
        }
    }
}

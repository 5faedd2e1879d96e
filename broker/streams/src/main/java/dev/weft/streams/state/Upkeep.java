package dev.weft.streams.state;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.index.Page;
import dev.weft.streams.log.Compaction;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.log.StoredMessage;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What a table's streams need in the background, a step at a time: indexes are caught up, written and merged, the space of deleted messages is
 * given back, and once a day all is read, so that damage is found while another copy is still whole.
 */
public final class Upkeep {
    private static final int TICKS_BETWEEN_ROUNDS = 60;
    private static final int TICKS_TO_FIRST_SCRUB = 60;
    private static final int TICKS_BETWEEN_SCRUBS = 24 * 3600;

    /** Of a quarter MiB, so it reads 16 MiB a second. */
    private static final int SCRUB_STEPS_PER_TICK = 64;

    private static final int BYTES_PER_COUNTED = 256;

    private final StreamTable table;
    private final Limits limits;
    private final long memtableBytes;
    private final Consumer<StoredStream> onIndexed;
    private final Set<StoredStream> busy = new LinkedHashSet<>();

    /** What each stream's index had when it was last looked at: memory, and bytes that a start would read. */
    private final Map<StoredStream, long[]> loads = new LinkedHashMap<>();

    private final ArrayDeque<StoredStream> unscrubbed = new ArrayDeque<>();
    private long memory;
    private long unflushed;
    private long ticks;
    private int scrubSteps;
    private long scrubbedUntil;
    private long scrubbedPages;

    public Upkeep(StreamTable table, long memtableBytes, Consumer<StoredStream> onIndexed) {
        this.table = table;
        this.memtableBytes = memtableBytes;
        this.onIndexed = onIndexed;
        limits = table.storage.limits();
    }

    /** Once a second. */
    public void tick() {
        table.measureRoom();
        table.storage.reads().forget();
        busy.addAll(++ticks % TICKS_BETWEEN_ROUNDS == 0 ? table.streams() : table.untended);
        table.untended.clear();
        if (ticks % TICKS_BETWEEN_SCRUBS == TICKS_TO_FIRST_SCRUB && unscrubbed.isEmpty()) {
            unscrubbed.addAll(table.streams());
        }
        scrubSteps = unscrubbed.isEmpty() ? 0 : SCRUB_STEPS_PER_TICK;
    }

    /** It need not wait for the next tick. */
    public void hurry(StoredStream stream) {
        busy.add(stream);
    }

    public boolean hasWork() {
        return !busy.isEmpty() || scrubSteps > 0;
    }

    /** Keeps the indexes within their memory. Call it when a stream's may have grown. */
    public void onGrown(StoredStream stream) throws IOException {
        note(stream);
        if (memory <= memtableBytes && unflushed <= 2 * limits.checkpointBytes()) {
            return;
        }
        int over = memory > memtableBytes ? 0 : 1;
        for (StoredStream each : loads.entrySet().stream()
                .sorted(Comparator.comparingLong(load -> -load.getValue()[over]))
                .map(Map.Entry::getKey)
                .toList()) {
            if (over == 0 ? memory <= memtableBytes / 2 : unflushed <= limits.checkpointBytes()) {
                break;
            }
            flush(each);
        }
    }

    /** A step grows with what has been stored since the last, so that it keeps up. */
    public void step(long storedBytes) throws IOException {
        long bytes = Math.max(limits.stepBytes(), 2 * storedBytes);
        if (!busy.isEmpty()) {
            StoredStream stream = busy.iterator().next();
            busy.remove(stream);
            if (isPresent(stream) && tend(stream, bytes)) {
                busy.add(stream);
            }
        } else if (scrubSteps > 0) {
            scrubSteps = scrub() ? scrubSteps - 1 : 0;
        }
    }

    /** Returns whether there may be more to do. */
    private boolean tend(StoredStream stream, long bytes) throws IOException {
        StreamContent content = stream.content;
        if (!content.isIndexed()) {
            boolean hasMoved = content.indexMore(bytes);
            onGrown(stream);
            if (content.isIndexed()) {
                onIndexed.accept(stream);
            }
            return hasMoved;
        }
        if (content.log.countDeleted(stream, (int) Math.min(Integer.MAX_VALUE, 1 + bytes / BYTES_PER_COUNTED))) {
            return true;
        }
        boolean hasChanged = compact(stream, bytes);
        hasChanged |= content.index.upkeep(bytes, table.room());
        if (hasChanged) {
            table.changed.add(stream);
        }
        return hasChanged;
    }

    /** Ids outlast their messages, so the index is written before a segment that it could be made from goes. */
    private boolean compact(StoredStream stream, long bytes) throws IOException {
        StreamContent content = stream.content;
        if (content.compaction == null) {
            long emptyUntil = Compaction.endOfEmpty(content.log, stream);
            if (emptyUntil > 0) {
                flushUpTo(stream, emptyUntil);
                Compaction.dropEmpty(content.log, stream);
                return true;
            }
            StreamConfig config = stream.config();
            boolean dropsOldest = config.maxAgeMs() + config.maxBytes() + config.maxMessages() > 0
                    || config.keeping() != StreamConfig.Keeping.LIMITS;
            content.compaction = Compaction.choose(
                    content.log,
                    stream,
                    dropsOldest,
                    stream.holdings.absent(),
                    table.room() + limits.reserveBytes() / 4);
        }
        Compaction compaction = content.compaction;
        if (compaction != null && compaction.step(bytes)) {
            if (compaction.damaged.isEmpty()) {
                flushUpTo(stream, compaction.end());
                compaction.finish();
                content.compaction = null;
            } else {
                content.abandonCompaction();
                content.onDamaged(compaction.damaged.common(stream.keptBetween(0, compaction.end())));
            }
        }
        return compaction != null;
    }

    /** Returns whether more is left. */
    private boolean scrub() throws IOException {
        StoredStream stream = unscrubbed.element();
        Cursor cursor = stream.content.log.cursor();
        long bytes = 0;
        for (long next;
                isPresent(stream)
                        && bytes < limits.stepBytes()
                        && (next = stream.nextKept(scrubbedUntil)) != SequenceSet.NONE; ) {
            StoredMessage message = stream.content.read(cursor, next);
            scrubbedUntil = message == null ? next + 1 : cursor.blockEnd();
            bytes += Block.HEADER_LENGTH + (message == null ? 0 : message.body().length() * (scrubbedUntil - next));
        }
        for (;
                isPresent(stream) && bytes < limits.stepBytes() && stream.content.index.verifyPage(scrubbedPages);
                scrubbedPages++) {
            bytes += Page.LENGTH;
        }
        if (bytes < limits.stepBytes()) {
            unscrubbed.remove();
            scrubbedUntil = 0;
            scrubbedPages = 0;
        }
        return !unscrubbed.isEmpty();
    }

    private void flushUpTo(StoredStream stream, long sequence) throws IOException {
        if (stream.content.index.flushedUntil() < sequence) {
            flush(stream);
        }
    }

    private void flush(StoredStream stream) throws IOException {
        if (isPresent(stream)) {
            stream.content.index.flush();
            table.changed.add(stream);
            busy.add(stream);
        }
        note(stream);
    }

    private void note(StoredStream stream) {
        long[] load = loads.computeIfAbsent(stream, each -> new long[2]);
        memory -= load[0];
        unflushed -= load[1];
        load[0] = isPresent(stream) ? stream.content.index.memoryBytes() : 0;
        load[1] = isPresent(stream) ? stream.content.index.unflushedBytes() : 0;
        memory += load[0];
        unflushed += load[1];
        if (load[1] == 0) {
            loads.remove(stream);
        }
    }

    private boolean isPresent(StoredStream stream) {
        return stream.equals(table.find(stream.id));
    }
}

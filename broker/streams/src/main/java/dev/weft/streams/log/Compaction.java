package dev.weft.streams.log;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockWriter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes neighbouring segments anew as one, a step at a time, with only the messages that are kept. It also puts mended ones in their places. */
public final class Compaction {
    /** The newest segment is left alone until a sixteenth of a full one is waste. */
    private static final int WASTE_OF_THE_NEWEST = 16;

    private final MessageLog log;
    private final KeptMessages kept;
    private final List<Segment> sources;
    private final Map<Long, StoredMessage> mended;
    private final Cursor cursor;
    private final BlockWriter out = new BlockWriter(Block.MAX_LENGTH);
    private final SequenceSet copied = new SequenceSet();
    private final Segment target;
    private final long end;
    private long next;

    /** The kept messages that it could not read. */
    public final SequenceSet damaged = new SequenceSet();

    private Compaction(MessageLog log, KeptMessages kept, List<Segment> sources, Map<Long, StoredMessage> mended) {
        this.log = log;
        this.kept = kept;
        this.sources = sources;
        this.mended = mended;
        cursor = log.cursor();
        next = sources.get(0).first;
        target = log.newSegment(next);
        log.sealed = sources.get(sources.size() - 1);
        end = log.sealed.end;
    }

    /** For the segment that surrounds the first of these messages. It takes those that it surrounds. */
    public static Compaction mending(MessageLog log, KeptMessages kept, NavigableMap<Long, StoredMessage> messages) {
        return new Compaction(log, kept, List.of(Objects.requireNonNull(log.segmentOf(messages.firstKey()))), messages);
    }

    /** The end of the last segment that has no kept message, or zero. */
    public static long endOfEmpty(MessageLog log, KeptMessages kept) {
        return log.segments.values().stream()
                .filter(each -> isEmpty(each, kept))
                .mapToLong(each -> each.end)
                .max()
                .orElse(0);
    }

    public static void dropEmpty(MessageLog log, KeptMessages kept) {
        for (Segment each : log.segments.values().stream()
                .filter(each -> isEmpty(each, kept))
                .toList()) {
            log.uncounted.remove(each.first, each.end);
            log.discard(each);
        }
    }

    /**
     * Null if no segment is worth it.
     *
     * @param dropsOldest whether the oldest segment will go by itself, so that deletions from its front are no reason
     * @param spared messages whose segments are left alone
     */
    public static @Nullable Compaction choose(
            MessageLog log, KeptMessages kept, boolean dropsOldest, SequenceSet spared, long room) {
        List<Segment> all = List.copyOf(log.segments.values());
        for (int i = 0; i < all.size(); i++) {
            Segment segment = all.get(i);
            long waste = segment.length - segment.liveBytes;
            boolean isWasteful = waste > segment.liveBytes
                    && (i < all.size() - 1 || waste > log.limits.segmentBytes() / WASTE_OF_THE_NEWEST);
            if (!(segment.mustShrink || isWasteful)
                    || segment.liveBytes >= room
                    || spared.ceiling(segment.first) < segment.end) {
                continue;
            }
            long from = kept.nextKept(segment.first);
            if (segment.mustShrink
                    || !dropsOldest
                    || i > 0
                    || kept.keptBetween(from, segment.end).size() < (segment.end - from) / 2) {
                return new Compaction(
                        log,
                        kept,
                        withSmallNeighbours(all, i, Math.min(room, log.limits.segmentBytes()), spared),
                        Map.of());
            }
        }
        return null;
    }

    /** The number behind all that it replaces. */
    public long end() {
        return end;
    }

    /** Returns whether all is copied. */
    public boolean step(long bytes) throws IOException {
        out.clear();
        for (next = kept.nextKept(next); next < end && out.length() < bytes; next = kept.nextKept(next + 1)) {
            StoredMessage whole = mended.get(next);
            if (whole != null) {
                whole.writeTo(out);
            }
            (whole != null || (cursor.moveTo(next) && cursor.copyWholeTo(out, cursor.timeMs())) ? copied : damaged)
                    .add(next);
        }
        if (out.length() > 0) {
            log.write(target, out.finish());
        }
        return next >= end;
    }

    /** Puts the new segment in the place of the old ones. */
    public void finish() {
        log.sealed = null;
        sources.forEach(log::discard);
        log.uncounted.remove(target.first, end);
        if (target.length == 0) {
            log.discard(target);
            return;
        }
        log.add(target);
        log.onDeleted(
                copied.removeAll(kept.keptBetween(target.first, end)),
                sources.stream().anyMatch(each -> each.mustShrink));
    }

    public void abandon() {
        log.sealed = null;
        log.discard(target);
    }

    /** A neighbour is copied along only if that at most doubles the work, so that each message is copied a few times at most. */
    private static List<Segment> withSmallNeighbours(List<Segment> all, int index, long limit, SequenceSet spared) {
        int from = index;
        long live = all.get(index).liveBytes;
        for (; from > 0; from--) {
            Segment before = all.get(from - 1);
            if (before.liveBytes > Math.max(2 * live, limit / WASTE_OF_THE_NEWEST)
                    || live + before.liveBytes > limit
                    || spared.ceiling(before.first) < all.get(index).end) {
                break;
            }
            live += before.liveBytes;
        }
        return all.subList(from, index + 1);
    }

    private static boolean isEmpty(Segment segment, KeptMessages kept) {
        return kept.nextKept(segment.first) >= segment.end;
    }
}

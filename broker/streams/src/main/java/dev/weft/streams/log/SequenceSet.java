package dev.weft.streams.log;

import dev.weft.protocol.ProtocolException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Sequence numbers, compressed: a run of them takes next to nothing, and scattered ones two bytes each at most. */
public final class SequenceSet {
    /** Stands for no number, and is above all. */
    public static final long NONE = Long.MAX_VALUE;

    private static final int LOW_BITS = 31;
    private static final long SPAN = 1L << LOW_BITS;

    /** Up to this size, to take a set number by number costs less than to visit all of a large one. */
    private static final int FEW = 512;

    /** None is empty. */
    private final TreeMap<Long, RoaringBitmap> parts = new TreeMap<>();

    private long size;

    /** That of the first 2^31 numbers, which are all that most streams ever have. It spares a lookup. */
    private @Nullable RoaringBitmap lowest;

    public static SequenceSet of(long... sequences) {
        var set = new SequenceSet();
        for (long sequence : sequences) {
            set.add(sequence);
        }
        return set;
    }

    public static SequenceSet decode(byte[] bytes) {
        var set = new SequenceSet();
        try {
            for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
                long high = in.getLong();
                var part = new RoaringBitmap();
                part.deserialize(in.slice());
                in.position(in.position() + part.serializedSizeInBytes());
                if (high < 0 || high >= NONE >>> LOW_BITS || !part.validate() || part.last() < 0) {
                    throw new IOException("it is not valid");
                }
                set.parts.put(high, part);
            }
        } catch (IOException | RuntimeException e) {
            throw new ProtocolException("a set of sequence numbers is malformed");
        }
        return set.recount();
    }

    /** Each 2^31 numbers as an i64 that counts them, and a Roaring bitmap. */
    public byte[] encode() {
        parts.values().forEach(RoaringBitmap::runOptimize);
        ByteBuffer out = ByteBuffer.allocate(parts.values().stream()
                .mapToInt(part -> Long.BYTES + part.serializedSizeInBytes())
                .sum());
        parts.forEach((high, part) -> part.serialize(out.putLong(high)));
        return out.array();
    }

    public long size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public long memoryBytes() {
        return parts.values().stream()
                .mapToLong(RoaringBitmap::getLongSizeInBytes)
                .sum();
    }

    public boolean contains(long sequence) {
        RoaringBitmap part = partOf(sequence);
        return part != null && part.contains(low(sequence));
    }

    public void add(long sequence) {
        size += partFor(sequence).checkedAdd(low(sequence)) ? 1 : 0;
    }

    public void add(long from, long until) {
        for (long at = from; at < until; at += SPAN - low(at)) {
            long end = Math.min(SPAN, low(at) + until - at);
            RoaringBitmap part = partFor(at);
            size += end - low(at) - part.rangeCardinality(low(at), end);
            part.add(low(at), end);
        }
    }

    public boolean remove(long sequence) {
        RoaringBitmap part = partOf(sequence);
        if (part == null || !part.checkedRemove(low(sequence))) {
            return false;
        }
        size--;
        if (part.isEmpty()) {
            dropEmptyParts();
        }
        return true;
    }

    public void remove(long from, long until) {
        long removed = count(from, until);
        forRange(from, until, (high, part, start, end) -> part.remove(start, end));
        size -= removed;
        dropEmptyParts();
    }

    /** The lowest, or {@link #NONE}. */
    public long first() {
        return lowest == null ? ceiling(0) : lowest.first();
    }

    /** The lowest from this one on, or {@link #NONE}. */
    public long ceiling(long sequence) {
        if (size == 0) {
            return NONE;
        }
        RoaringBitmap part = partOf(sequence);
        long low = part == null ? -1 : part.contains(low(sequence)) ? low(sequence) : part.nextValue(low(sequence));
        if (low >= 0) {
            return sequence - low(sequence) + low;
        }
        Map.Entry<Long, RoaringBitmap> later = parts.higherEntry(sequence >>> LOW_BITS);
        return later == null ? NONE : later.getKey() * SPAN + later.getValue().first();
    }

    /** The highest, or zero. */
    public long last() {
        return size == 0
                ? 0
                : parts.lastKey() * SPAN + parts.lastEntry().getValue().last();
    }

    /** The one that has so many below it, or {@link #NONE}. */
    public long select(long rank) {
        long left = rank;
        for (Map.Entry<Long, RoaringBitmap> each : parts.entrySet()) {
            long count = each.getValue().getLongCardinality();
            if (left < count) {
                return each.getKey() * SPAN + each.getValue().select((int) left);
            }
            left -= count;
        }
        return NONE;
    }

    public long count(long from, long until) {
        long[] count = {0};
        forRange(from, until, (high, part, start, end) -> count[0] += part.rangeCardinality(start, end));
        return count[0];
    }

    /** A copy of those from one number up to another. */
    public SequenceSet between(long from, long until) {
        var copy = new SequenceSet();
        forRange(from, until, (high, part, start, end) -> copy.parts.put(high, part.selectRange(start, end)));
        return copy.recount();
    }

    public SequenceSet copy() {
        return between(0, NONE);
    }

    public SequenceSet addAll(SequenceSet other) {
        if (other.size <= FEW) {
            other.forEach(this::add);
            return this;
        }
        other.parts.forEach((high, part) -> partFor(high * SPAN).or(part));
        return recount();
    }

    public SequenceSet removeAll(SequenceSet other) {
        if (other.size <= FEW) {
            other.forEach(this::remove);
            return this;
        }
        parts.forEach((high, part) -> part.andNot(other.parts.getOrDefault(high, new RoaringBitmap())));
        return recount();
    }

    /** A new set of those that are in both. */
    public SequenceSet common(SequenceSet other) {
        var both = new SequenceSet();
        if (size <= FEW) {
            forEach(sequence -> {
                if (other.contains(sequence)) {
                    both.add(sequence);
                }
            });
            return both;
        }
        parts.forEach((high, part) ->
                both.parts.put(high, RoaringBitmap.and(part, other.parts.getOrDefault(high, new RoaringBitmap()))));
        return both.recount();
    }

    /** In order. */
    public void forEach(LongConsumer action) {
        parts.forEach((high, part) -> part.forEach((int low) -> action.accept(high * SPAN + low)));
    }

    @FunctionalInterface
    private interface RangeVisitor {
        void visit(long high, RoaringBitmap part, long start, long end);
    }

    /** Each range is cut to what its part has, since the library visits every 65,536 numbers of it. */
    private void forRange(long from, long until, RangeVisitor visitor) {
        if (from < until && size > 0) {
            parts.subMap(from >>> LOW_BITS, true, (until - 1) >>> LOW_BITS, true)
                    .forEach((high, part) -> {
                        long start = Math.max(part.first(), from - high * SPAN);
                        long end = Math.min(part.last() + 1L, until - high * SPAN);
                        if (start < end) {
                            visitor.visit(high, part, start, end);
                        }
                    });
        }
    }

    private @Nullable RoaringBitmap partOf(long sequence) {
        return sequence < SPAN && sequence >= 0 ? lowest : parts.get(sequence >>> LOW_BITS);
    }

    private RoaringBitmap partFor(long sequence) {
        RoaringBitmap part = partOf(sequence);
        if (part == null) {
            part = parts.computeIfAbsent(sequence >>> LOW_BITS, high -> new RoaringBitmap());
            lowest = parts.get(0L);
        }
        return part;
    }

    private void dropEmptyParts() {
        parts.values().removeIf(RoaringBitmap::isEmpty);
        lowest = parts.get(0L);
    }

    private SequenceSet recount() {
        dropEmptyParts();
        size = parts.values().stream()
                .mapToLong(RoaringBitmap::getLongCardinality)
                .sum();
        return this;
    }

    private static int low(long sequence) {
        return (int) (sequence & (SPAN - 1));
    }
}

package dev.weft.streams.log;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.disk.StreamFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The segments of one stream, which do not overlap. It is told which messages are deleted, and {@link Compaction} gives their space back. */
public final class MessageLog {
    private static final int MAX_FOOTER_LENGTH = 4 << 20;

    final StreamFiles files;
    final ReadCache cache;
    final Limits limits;
    final TreeMap<Long, Segment> segments = new TreeMap<>();

    /** Deleted messages that their segments still count as live, since their size takes a read to learn. */
    final SequenceSet uncounted;

    /** A segment that must not grow, since it is being copied. */
    @Nullable
    Segment sealed;

    private final Set<Segment> unsaved = new LinkedHashSet<>();
    private final Block block = new Block();
    private long lastNumber;
    private long liveBytes;

    /** What a checkpoint keeps of it. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Saved(List<Segment.Saved> segments, long lastNumber, byte[] uncounted) {
        public static final Saved EMPTY = new Saved(List.of(), 0, new byte[0]);
    }

    public MessageLog(StreamFiles files, ReadCache cache, Limits limits, Saved saved) {
        this.files = files;
        this.cache = cache;
        this.limits = limits;
        saved.segments.forEach(each -> add(new Segment(files.directory, each)));
        lastNumber = saved.lastNumber;
        uncounted = SequenceSet.decode(saved.uncounted);
    }

    /** Writes the footers that are due. */
    public Saved save() throws IOException {
        for (Segment segment : List.copyOf(unsaved)) {
            writeFooter(segment);
        }
        return new Saved(segments.values().stream().map(Segment::save).toList(), lastNumber, uncounted.encode());
    }

    public Stream<Path> paths() {
        return segments.values().stream().map(segment -> segment.path);
    }

    /** What the messages take that are not known to be deleted. */
    public long liveBytes() {
        return liveBytes;
    }

    public Cursor cursor() {
        return new Cursor(this);
    }

    /** Whether a message of this number could only be added by writing a segment anew. */
    public boolean surrounds(long sequence) {
        Map.Entry<Long, Segment> floor = segments.floorEntry(sequence);
        return floor != null && sequence < floor.getValue().end;
    }

    /** The first number from this one on that a segment surrounds, or the highest there can be. */
    public long nextSurrounded(long sequence) {
        return surrounds(sequence)
                ? sequence
                : Objects.requireNonNullElse(segments.ceilingKey(sequence), SequenceSet.NONE);
    }

    /**
     * Writes whole messages whose numbers lie between segments, or behind the last.
     *
     * @param leavesRoom whether others may be added just before them later
     */
    public void append(Bytes blocks, boolean leavesRoom) throws IOException {
        long first = block.wrap(blocks.array(), blocks.offset()).sequence();
        Map.Entry<Long, Segment> floor = segments.floorEntry(first);
        Segment segment = floor == null ? null : floor.getValue();
        if (segment == null || leavesRoom || segment.length >= limits.segmentBytes() || segment.equals(sealed)) {
            segment = newSegment(first);
            add(segment);
        }
        write(segment, blocks);
        liveBytes += blocks.length();
    }

    /** The messages must be on this disk, and not have been deleted before. */
    public void onDeleted(SequenceSet deleted, boolean mustShrink) {
        uncounted.addAll(deleted);
        for (long next = deleted.first(); mustShrink && next != SequenceSet.NONE; ) {
            Segment segment = segmentOf(next);
            if (segment != null) {
                segment.mustShrink = true;
            }
            next = deleted.ceiling(segment == null ? next + 1 : segment.end);
        }
    }

    /** Takes up to so many deleted messages from their segments' live bytes, and returns whether more are left. */
    public boolean countDeleted(KeptMessages kept, int most) throws IOException {
        Cursor cursor = cursor();
        for (int left = most; left > 0 && !uncounted.isEmpty(); left--) {
            long sequence = uncounted.first();
            Segment segment = segmentOf(sequence);
            if (segment != null && kept.nextKept(segment.first) >= segment.end) {
                shrink(segment, segment.liveBytes);
                uncounted.remove(sequence, segment.end);
                continue;
            }
            if (segment != null && cursor.moveTo(sequence)) {
                shrink(segment, Math.min(segment.liveBytes, cursor.size()));
            }
            uncounted.remove(sequence);
        }
        return !uncounted.isEmpty();
    }

    /** For people. */
    public String placeOf(long sequence) {
        Segment segment = segmentOf(sequence);
        return segment == null
                ? files.directory.toString()
                : segment.path + (segment.damageAt < 0 ? "" : " at byte " + segment.damageAt);
    }

    @Nullable
    Segment segmentOf(long sequence) {
        return surrounds(sequence) ? segments.floorEntry(sequence).getValue() : null;
    }

    Segment newSegment(long first) {
        var segment = new Segment(files.directory, new Segment.Saved(++lastNumber, first, first, 0, 0, false));
        segment.unsaved = new Offsets();
        return segment;
    }

    void write(Segment segment, Bytes blocks) throws IOException {
        Offsets offsets = offsetsOf(segment);
        files.write(segment.path, segment.length, blocks);
        cache.offsets.remove(segment);
        segment.unsaved = offsets;
        unsaved.add(segment);
        for (int at = 0; at < blocks.length(); at += block.length()) {
            offsets.onBlock(block.wrap(blocks.array(), blocks.offset() + at), segment.length + at);
        }
        segment.end = block.end();
        segment.length += blocks.length();
        segment.liveBytes += blocks.length();
    }

    void add(Segment segment) {
        segments.put(segment.first, segment);
        liveBytes += segment.liveBytes;
    }

    /** Also for one that was never added. */
    void discard(Segment segment) {
        if (segments.remove(segment.first, segment)) {
            liveBytes -= segment.liveBytes;
        }
        segment.isGone = true;
        unsaved.remove(segment);
        cache.offsets.remove(segment);
        files.discard(segment.path);
    }

    Offsets offsetsOf(Segment segment) throws IOException {
        Offsets offsets = segment.unsaved != null ? segment.unsaved : cache.offsets.get(segment);
        if (offsets == null) {
            offsets = readFooter(segment);
            offsets = offsets == null ? cursor().findOffsets(segment) : offsets;
            cache.offsets.put(segment, offsets);
        }
        return offsets;
    }

    private void shrink(Segment segment, long bytes) {
        segment.liveBytes -= bytes;
        liveBytes -= bytes;
    }

    private @Nullable Offsets readFooter(Segment segment) throws IOException {
        var header = new byte[Offsets.HEADER_LENGTH];
        files.read(segment.path, segment.length, header, header.length);
        int length = ByteReader.intAt(header, 0);
        if (length <= 0 || length > MAX_FOOTER_LENGTH) {
            return null;
        }
        var footer = new byte[header.length + length];
        files.read(segment.path, segment.length, footer, footer.length);
        return Offsets.decode(footer, segment.length);
    }

    private void writeFooter(Segment segment) throws IOException {
        Offsets offsets = Objects.requireNonNull(segment.unsaved);
        files.write(segment.path, segment.length, offsets.encode(segment.length));
        segment.unsaved = null;
        unsaved.remove(segment);
        cache.offsets.put(segment, offsets);
    }
}

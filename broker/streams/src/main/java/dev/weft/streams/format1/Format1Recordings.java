package dev.weft.streams.format1;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.streams.disk.Checksums;
import dev.weft.streams.disk.Disk;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import java.io.DataInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.BitUtil;

/**
 * One stream's blocks, each in an Aeron frame, in the segment files of Aeron Archive. A stream's positions run on through its extents, each of
 * which is a recording. No frame spans two terms.
 */
final class Format1Recordings {
    private static final int TERM_LENGTH = 256 * 1024;
    private static final int SEGMENT_LENGTH = 16 * 1024 * 1024;
    private static final int FRAME_HEADER_LENGTH = DataHeaderFlyweight.HEADER_LENGTH;
    private static final int ENDS_COMMIT = 2;
    private static final int MARK_LENGTH = 32;

    final long first;
    long next;

    private final Disk disk;
    private final Path archives;
    private final List<Extent> extents = new ArrayList<>();
    private final long start;
    private final Block block = new Block();
    private final byte[] term = new byte[TERM_LENGTH];

    private record Extent(long archive, long recording, long base, long end) {}

    /** Is given a block and the position behind it, and returns whether it wants the next. */
    @FunctionalInterface
    interface Visitor {
        boolean visit(Block block, long behind) throws IOException;
    }

    /** It reads its part of the stream's state, as big-endian i64s, and finds the commits that were made after that was saved. */
    Format1Recordings(Disk disk, Path archives, Path mark, DataInput in) throws IOException {
        this.disk = disk;
        this.archives = archives;
        first = in.readLong();
        start = in.readLong();
        in.readLong();
        long end = in.readLong();
        next = in.readLong();
        in.readLong();
        for (long count = in.readLong(); count > 0; count--) {
            extents.add(new Extent(in.readLong(), in.readLong(), in.readLong(), in.readLong()));
        }
        if (extents.isEmpty()) {
            return;
        }
        Extent last = extents.get(extents.size() - 1);
        byte[] synced = disk.exists(mark) ? disk.readAll(mark) : new byte[0];
        if (synced.length == MARK_LENGTH
                && ByteReader.intAt(synced, 0) == Checksums.of(0, synced, Integer.BYTES, MARK_LENGTH - Integer.BYTES)
                && ByteReader.longAt(synced, Long.BYTES) > Math.max(end, last.base)) {
            moveEnd(ByteReader.longAt(synced, Long.BYTES), ByteReader.longAt(synced, 2 * Long.BYTES));
        }
        walk(
                new Extent(last.archive, last.recording, last.base, Long.MAX_VALUE),
                extents.get(extents.size() - 1).end,
                false,
                (found, behind) -> {
                    if ((found.flags() & ENDS_COMMIT) != 0) {
                        moveEnd(behind, found.end());
                    }
                    return true;
                });
    }

    /** Passes over what is damaged. */
    void forEach(Visitor visitor) throws IOException {
        for (Extent extent : extents) {
            walk(extent, Math.max(start, extent.base), true, visitor);
        }
    }

    List<Path> files() {
        return extents.stream()
                .flatMap(extent -> LongStream.rangeClosed(0, (extent.end - extent.base) / SEGMENT_LENGTH)
                        .mapToObj(i -> fileOf(extent, i * SEGMENT_LENGTH)))
                .toList();
    }

    private void moveEnd(long position, long nextSequence) {
        Extent last = extents.get(extents.size() - 1);
        extents.set(extents.size() - 1, new Extent(last.archive, last.recording, last.base, position));
        next = nextSequence;
    }

    private void walk(Extent extent, long from, boolean passesDamage, Visitor visitor) throws IOException {
        boolean isBehindDamage = false;
        for (long termStart = from - from % TERM_LENGTH; termStart < extent.end; termStart += TERM_LENGTH) {
            load(extent, termStart - extent.base);
            int limit = (int) Math.min(TERM_LENGTH, extent.end - termStart);
            for (int at = (int) Math.max(0, from - termStart); at < limit; ) {
                // Behind damage the frame's header must fit too, since a payload may look like a block.
                boolean isFrame = ByteReader.intAt(term, at + DataHeaderFlyweight.TERM_OFFSET_FIELD_OFFSET) == at;
                if ((isFrame || !isBehindDamage) && block.tryWrap(term, at + FRAME_HEADER_LENGTH, limit)) {
                    isBehindDamage = false;
                    at += BitUtil.align(FRAME_HEADER_LENGTH + block.length(), FrameDescriptor.FRAME_ALIGNMENT);
                    visitor.visit(block, termStart + at);
                } else if (isFrame
                        && ByteReader.shortAt(term, at + HeaderFlyweight.TYPE_FIELD_OFFSET)
                                == HeaderFlyweight.HDR_TYPE_PAD
                        && ByteReader.intAt(term, at) == TERM_LENGTH - at) {
                    at = TERM_LENGTH;
                } else if (passesDamage) {
                    isBehindDamage = true;
                    at += FrameDescriptor.FRAME_ALIGNMENT;
                } else {
                    return;
                }
            }
        }
    }

    /** What a file lacks reads as zeros. */
    private void load(Extent extent, long offset) throws IOException {
        Arrays.fill(term, (byte) 0);
        Path path = fileOf(extent, offset - offset % SEGMENT_LENGTH);
        if (disk.exists(path)) {
            try (Disk.File file = disk.open(path, false)) {
                file.read(offset % SEGMENT_LENGTH, term, 0, TERM_LENGTH);
            }
        }
    }

    private Path fileOf(Extent extent, long segmentStart) {
        return archives.resolve(Long.toString(extent.archive)).resolve(extent.recording + "-" + segmentStart + ".rec");
    }
}

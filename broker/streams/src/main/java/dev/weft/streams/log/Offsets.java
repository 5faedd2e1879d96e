package dev.weft.streams.log;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Records;
import dev.weft.streams.disk.Checksums;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where in a segment messages begin, about every 8 KiB. It follows the blocks in the file, as an i32 length, an i32 checksum and a
 * {@link Saved}, until more blocks take its place. It can be made again from the blocks.
 */
final class Offsets {
    static final int HEADER_LENGTH = 2 * Integer.BYTES;

    private static final int INTERVAL = 8 * 1024;

    private long[] sequences;
    private long[] positions;
    private int size;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Saved(long[] sequences, long[] positions) {}

    Offsets() {
        this(new Saved(new long[0], new long[0]));
    }

    private Offsets(Saved saved) {
        sequences = saved.sequences;
        positions = saved.positions;
        size = sequences.length;
    }

    /** Null unless the footer is that of a segment of this length. */
    static @Nullable Offsets decode(byte[] footer, int segmentLength) {
        int length = footer.length - HEADER_LENGTH;
        return ByteReader.intAt(footer, Integer.BYTES) == Checksums.of(segmentLength, footer, HEADER_LENGTH, length)
                ? new Offsets(Records.read(new ByteReader(new Bytes(footer, HEADER_LENGTH, length)), Saved.class))
                : null;
    }

    Bytes encode(int segmentLength) {
        byte[] body =
                Records.encode(Saved.class, new Saved(Arrays.copyOf(sequences, size), Arrays.copyOf(positions, size)));
        return new ByteWriter(HEADER_LENGTH + body.length)
                .putInt(body.length)
                .putInt(Checksums.of(segmentLength, body, 0, body.length))
                .put(body)
                .view();
    }

    long memoryBytes() {
        return 64 + 2L * Long.BYTES * sequences.length;
    }

    void onBlock(Block block, int position) {
        if (!block.continues() && (size == 0 || position - positions[size - 1] >= INTERVAL)) {
            if (size == sequences.length) {
                sequences = Arrays.copyOf(sequences, 2 * size + 2);
                positions = Arrays.copyOf(positions, sequences.length);
            }
            sequences[size] = block.sequence();
            positions[size++] = position;
        }
    }

    /** A position at or before the block in which this message begins. */
    int before(long sequence) {
        int found = Arrays.binarySearch(sequences, 0, size, sequence);
        return found == -1 ? 0 : (int) positions[found >= 0 ? found : -found - 2];
    }

    /** The next position at which a block is known to begin, or the highest there can be. */
    int after(int position) {
        int found = Arrays.binarySearch(positions, 0, size, position + 1L);
        int index = found >= 0 ? found : -found - 1;
        return index < size ? (int) positions[index] : Integer.MAX_VALUE;
    }
}

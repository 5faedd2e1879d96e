package dev.weft.streams.cluster;

import io.aeron.archive.client.AeronArchive;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads the log frame by frame from the archive's segment files, so that a slow reader holds up nobody. */
final class LogReader implements AutoCloseable {
    /** The log is the only recording in its archive. */
    static final long RECORDING = 0;

    private static final int BUFFER_LENGTH = 256 * 1024;

    private final Path archive;
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_LENGTH).order(ByteOrder.LITTLE_ENDIAN);
    private volatile long start;
    private @Nullable FileChannel segment;
    private long openBase = -1;
    private long bufferPosition;
    private long position;

    /** Takes where the recording starts, which says where its segments do, and where to read from. */
    LogReader(Path archive, long start, long position) {
        this.archive = archive;
        this.start = start;
        this.position = position;
        bufferPosition = position;
        bytes.limit(0);
    }

    static long segmentBase(long start, long position) {
        return AeronArchive.segmentFileBasePosition(start, position, Frames.TERM_LENGTH, Frames.SEGMENT_LENGTH);
    }

    static Path segmentFile(Path archive, long base) {
        return archive.resolve(RECORDING + "-" + base + ".rec");
    }

    /** Safe from any thread. */
    void onNewStart(long newStart) {
        start = newStart;
    }

    long position() {
        return position;
    }

    ByteBuffer bytes() {
        return bytes;
    }

    /** Where the present frame is in {@link #bytes}. */
    int offset() {
        return (int) (position - bufferPosition);
    }

    /** Loads the frame at the position, reading nothing beyond the limit, and says whether it is sound. */
    boolean load(long limit) throws IOException {
        int held = bytes.limit() - offset();
        if (held < Frames.HEADER || held < Frames.aligned(bytes.getInt(offset()))) {
            fill(limit);
        }
        return bytes.limit() - offset() >= Frames.HEADER && Frames.isSound(bytes, offset(), position);
    }

    /** Steps over a sound frame. */
    void advance() {
        position += Frames.aligned(bytes.getInt(offset()));
    }

    DamageException damage(String what) {
        long base = segmentBase(start, position);
        return new DamageException(segmentFile(archive, base), position - base, what);
    }

    @Override
    public void close() throws IOException {
        if (segment != null) {
            segment.close();
            segment = null;
        }
    }

    private void fill(long limit) throws IOException {
        long base = segmentBase(start, position);
        if (base != openBase) {
            close();
            openBase = base;
            Path file = segmentFile(archive, base);
            segment = Files.notExists(file) ? null : FileChannel.open(file);
        }
        bufferPosition = position;
        bytes.clear().limit((int) Math.min(BUFFER_LENGTH, Math.min(limit, base + Frames.SEGMENT_LENGTH) - position));
        int read = 0;
        while (segment != null && bytes.hasRemaining() && read >= 0) {
            read = segment.read(bytes, position - base + bytes.position());
        }
        bytes.flip();
    }
}

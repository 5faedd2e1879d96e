package dev.weft.fabric.aeron;

import dev.weft.fabric.SleepMark;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.agrona.IoUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The page that the two ends of a link share. Each value has a pair of cache lines to itself.
 *
 * <pre>
 *   0  the broker's sleep mark     128  how far the broker has read
 * 256  the client's sleep mark     384  how far the client has read
 * </pre>
 */
final class LinkPage implements AutoCloseable {
    private static final int LENGTH = 4096;
    private static final int END_LENGTH = 256;
    private static final int READ_POSITION_OFFSET = 128;

    private final MappedByteBuffer mapping;
    private final UnsafeBuffer memory;

    LinkPage(Path file) throws IOException {
        try (var channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            mapping = channel.map(FileChannel.MapMode.READ_WRITE, 0, LENGTH);
        }
        memory = new UnsafeBuffer(mapping);
    }

    /** Writes the page out, so that a full volume is an error now and no fault later. */
    static void create(Path file) throws IOException {
        Files.write(file, new byte[LENGTH], StandardOpenOption.CREATE_NEW);
        Layout.shareWithGroup(file);
    }

    SleepMark mark(End end) {
        return new SleepMark(memory, end.index() * END_LENGTH);
    }

    long readPosition(End end) {
        return memory.getLongVolatile(end.index() * END_LENGTH + READ_POSITION_OFFSET);
    }

    void readPosition(End end, long position) {
        memory.putLongRelease(end.index() * END_LENGTH + READ_POSITION_OFFSET, position);
    }

    @Override
    public void close() {
        IoUtil.unmap(mapping);
    }
}

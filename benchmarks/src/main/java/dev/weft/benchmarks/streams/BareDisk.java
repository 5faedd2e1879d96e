package dev.weft.benchmarks.streams;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;

/** What the disk syncs with nothing in the way: one thread appends what would be in flight to a file, and syncs after each write. */
final class BareDisk implements Log {
    private final ByteBuffer group;
    private final Path file;

    BareDisk(Path file) {
        var bytes = new byte[Load.PIPELINED.window * Messages.BYTES];
        new Random(1).nextBytes(bytes);
        this.group = ByteBuffer.allocateDirect(bytes.length).put(bytes);
        this.file = file;
    }

    @Override
    public void create(Load load) throws IOException {
        Files.createFile(file);
    }

    @Override
    public void remove(Load load) throws IOException {
        Files.delete(file);
    }

    @Override
    public void write(Load load, int count, int window) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            for (int left = count; left > 0; left -= window) {
                group.clear().limit(Math.min(left, window) * Messages.BYTES);
                while (group.hasRemaining()) {
                    channel.write(group);
                }
                channel.force(false);
            }
        }
    }

    @Override
    public long written(Load load) throws IOException {
        return Files.size(file) / Messages.BYTES;
    }

    @Override
    public long read(Load load, int count) {
        throw new IllegalArgumentException("The bare disk is only written.");
    }
}

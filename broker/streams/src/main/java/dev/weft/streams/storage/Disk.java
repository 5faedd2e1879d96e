package dev.weft.streams.storage;

import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** The two things that a store asks of its disk besides reading and writing. A test can watch and fail them. */
public interface Disk {
    Disk REAL = new Disk() {};

    /** Returns once the file's content, or the directory's entries, would survive a power cut. */
    default void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, READ)) {
            channel.force(false);
        }
    }

    default long freeBytes(Path directory) {
        return directory.toFile().getUsableSpace();
    }
}

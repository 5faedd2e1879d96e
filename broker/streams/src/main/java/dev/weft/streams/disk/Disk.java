package dev.weft.streams.disk;

import dev.weft.protocol.stream.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Files and directories. Its methods are safe from any thread. */
public interface Disk {
    /** An open file. */
    interface File extends Closeable {
        /** Returns how much it has read, which is less only at the file's end. */
        int read(long position, byte[] into, int offset, int length) throws IOException;

        void write(long position, Bytes bytes) throws IOException;

        long size() throws IOException;
    }

    File open(Path path, boolean creates) throws IOException;

    /** Returns once the file's content, or the directory's entries, would survive a power cut. */
    void sync(Path path) throws IOException;

    boolean exists(Path path);

    /** In the order of their names. */
    List<Path> list(Path directory) throws IOException;

    void createDirectory(Path directory) throws IOException;

    void move(Path from, Path to) throws IOException;

    /** With all that is in it, if it exists. */
    void delete(Path path) throws IOException;

    long freeBytes(Path directory);

    /** Runs a job that waits for the disk away from the caller's thread, behind the earlier ones. */
    void inBackground(Runnable job);

    /** Returns when no job is left. */
    void awaitBackground();

    /** Ends the thread that runs those jobs, unless one is stuck. */
    default void endBackground() {}

    /** Runs jobs that touch different files, in any order or at once, and returns when none is running. */
    default void together(List<IoTask> jobs) throws IOException {
        for (IoTask job : jobs) {
            job.run();
        }
    }

    default byte[] readAll(Path path) throws IOException {
        try (File file = open(path, false)) {
            var bytes = new byte[Math.toIntExact(file.size())];
            file.read(0, bytes, 0, bytes.length);
            return bytes;
        }
    }
}

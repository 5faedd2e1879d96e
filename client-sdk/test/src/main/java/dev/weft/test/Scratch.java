package dev.weft.test;

import dev.weft.client.WeftException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/** A temporary directory that is made when it is first needed. */
final class Scratch implements AutoCloseable {
    private @Nullable Path directory;

    synchronized boolean exists() {
        return directory != null;
    }

    synchronized Path directory() {
        if (directory == null) {
            try {
                directory = Files.createTempDirectory("weft-streams-");
            } catch (IOException e) {
                throw new WeftException(
                        WeftException.Reason.STORAGE,
                        "Cannot make a directory for streams: " + e
                                + ". Set java.io.tmpdir to one that can be written to.",
                        e);
            }
        }
        return directory;
    }

    @Override
    public synchronized void close() {
        if (directory != null) {
            IoUtil.delete(directory.toFile(), true);
        }
    }
}

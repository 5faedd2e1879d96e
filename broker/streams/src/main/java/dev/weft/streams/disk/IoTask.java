package dev.weft.streams.disk;

import java.io.IOException;

/** A step that the disk can fail. */
@FunctionalInterface
public interface IoTask {
    void run() throws IOException;
}

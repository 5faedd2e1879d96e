package dev.weft.streams.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;

/** How much of a member's disk is free, as last measured. Only the member's thread uses it. */
final class FreeSpace {
    private static final long SHORT_MIB = 32;
    /** What a store leaves free. */
    private static final long FULL_MIB = 16;
    /** Well below that, or a disk that streams have filled would have no log by which to purge them. */
    private static final long LEAST_MIB = 6;

    private final File directory;
    private long freeMib;

    FreeSpace(Path directory) {
        this.directory = directory.toFile();
        measure();
    }

    void measure() {
        freeMib = directory.getUsableSpace() >> 20;
    }

    /** Whether the log should keep no more than it must. */
    boolean isShort() {
        return freeMib < SHORT_MIB;
    }

    boolean isFull() {
        return freeMib < FULL_MIB;
    }

    void requireEnoughToStart() throws IOException {
        measure();
        if (freeMib < LEAST_MIB) {
            throw new IOException("The disk of " + directory + " is full: the log needs " + LEAST_MIB + " MiB, and "
                    + freeMib + " MiB are free. Free some space or enlarge the volume.");
        }
    }
}

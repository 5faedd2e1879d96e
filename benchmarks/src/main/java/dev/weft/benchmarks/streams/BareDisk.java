package dev.weft.benchmarks.streams;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;

/** What the disk syncs with nothing in the way: one thread appends to a file, and syncs after each write. */
final class BareDisk {
    private BareDisk() {}

    /** Returns the nanoseconds that each message took. */
    static double write(Path file, int messages, int perSync) throws IOException {
        var bytes = new byte[perSync * Log.MESSAGE_BYTES];
        new Random(1).nextBytes(bytes);
        ByteBuffer group = ByteBuffer.allocateDirect(bytes.length).put(bytes);
        int groups = Math.ceilDiv(messages, perSync);
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            long startNs = System.nanoTime();
            for (int i = 0; i < groups; i++) {
                for (group.clear(); group.hasRemaining(); ) {
                    channel.write(group);
                }
                channel.force(false);
            }
            return (System.nanoTime() - startNs) / ((double) groups * perSync);
        } finally {
            Files.deleteIfExists(file);
        }
    }
}

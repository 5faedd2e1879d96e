package dev.weft.streams.cluster;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;

/** Changes to files that last through a power cut. */
final class SyncedFiles {
    private SyncedFiles() {}

    /** Syncs a file, or the entries of a directory. */
    static void sync(Path path) throws IOException {
        try (var channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    static void syncTree(Path root) throws IOException {
        for (Path path : leavesFirst(root)) {
            sync(path);
        }
    }

    static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        sync(to.resolveSibling("."));
    }

    /** Replaces the file whole, or not at all. */
    static void replace(Path file, byte[] content) throws IOException {
        Path draft = Files.write(file.resolveSibling(file.getFileName() + ".new"), content);
        sync(draft);
        rename(draft, file);
    }

    static void deleteTree(Path root) throws IOException {
        if (Files.exists(root)) {
            for (Path path : leavesFirst(root)) {
                Files.delete(path);
            }
        }
    }

    private static List<Path> leavesFirst(Path root) throws IOException {
        try (var paths = Files.walk(root)) {
            return paths.sorted(Comparator.reverseOrder()).toList();
        }
    }
}

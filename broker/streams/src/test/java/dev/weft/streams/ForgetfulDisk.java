package dev.weft.streams;

import dev.weft.streams.disk.RealDisk;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Remembers what has been synced, so that a test can see what a power cut would leave. It can also stall, fail and fill up. */
final class ForgetfulDisk extends RealDisk {
    final AtomicInteger journalSyncs = new AtomicInteger();
    volatile CountDownLatch gate = new CountDownLatch(0);
    volatile boolean fails;
    volatile long freeBytes = Long.MAX_VALUE;

    /** By inode, since files are renamed. */
    private final Map<Object, byte[]> contents = new ConcurrentHashMap<>();

    private final Map<Object, List<Entry>> directories = new ConcurrentHashMap<>();

    private record Entry(String name, Object inode, boolean isDirectory) {}

    @Override
    public void sync(Path path) throws IOException {
        if (path.getFileName().toString().startsWith("entries.")) {
            journalSyncs.incrementAndGet();
            try {
                gate.await();
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
        }
        if (fails) {
            throw new IOException("Input/output error");
        }
        if (!Files.isDirectory(path)) {
            contents.put(inode(path), Files.readAllBytes(path));
            return;
        }
        var entries = new ArrayList<Entry>();
        try (Stream<Path> files = Files.list(path)) {
            for (Path file : files.toList()) {
                entries.add(new Entry(file.getFileName().toString(), inode(file), Files.isDirectory(file)));
            }
        }
        directories.put(inode(path), entries);
    }

    @Override
    public long freeBytes(Path directory) {
        return freeBytes;
    }

    boolean hasSynced(String text) {
        return contents.values().stream()
                .anyMatch(bytes -> new String(bytes, StandardCharsets.ISO_8859_1).contains(text));
    }

    /** Copies a directory with only the names and contents that were synced. */
    void cutPower(Path directory, Path copy) throws IOException {
        write(inode(directory), copy);
    }

    private void write(Object inode, Path copy) throws IOException {
        Files.createDirectory(copy);
        for (Entry entry : directories.getOrDefault(inode, List.of())) {
            if (entry.isDirectory) {
                write(entry.inode, copy.resolve(entry.name));
            } else {
                Files.write(copy.resolve(entry.name), contents.getOrDefault(entry.inode, new byte[0]));
            }
        }
    }

    private static Object inode(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    }
}

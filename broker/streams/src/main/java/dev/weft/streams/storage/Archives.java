package dev.weft.streams.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/**
 * The numbered archives that hold all streams' messages. Each start, and each failure, begins a new one with the first write, so
 * what a crash has left is never written to again.
 */
final class Archives implements AutoCloseable {
    final Path directory;
    final Disk disk;

    private final Path sharedMemory;
    private @Nullable Recorder recorder;
    private long number;

    /** Deletes the archives that have no segment left. */
    Archives(Path directory, Path sharedMemory, Disk disk) throws IOException {
        this.directory = Files.createDirectories(directory);
        this.sharedMemory = sharedMemory;
        this.disk = disk;
        for (Path archive : list(directory)) {
            if (archive.getFileName().toString().matches("\\d{1,18}")) {
                number = Math.max(number, Long.parseLong(archive.getFileName().toString()));
                if (list(archive).stream().noneMatch(file -> file.toString().endsWith(StreamExtent.SUFFIX))) {
                    IoUtil.delete(archive.toFile(), true);
                }
            }
        }
    }

    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        }
    }

    /** Keeps new archives clear of one that a stream names, even if that has gone. */
    void onNamed(long archive) {
        number = Math.max(number, archive);
    }

    /** The number of the archive that {@link #recorder} last returned. */
    long number() {
        return number;
    }

    boolean isRecording(long archive) {
        return archive == number && recorder != null && !recorder.hasFailed();
    }

    Recorder recorder() throws IOException {
        Recorder present = recorder;
        if (present == null || present.hasFailed()) {
            close();
            Path archive = Files.createDirectory(directory.resolve(Long.toString(++number)));
            disk.sync(directory);
            present = new Recorder(archive, sharedMemory);
            recorder = present;
        }
        return present;
    }

    void tick() {
        if (recorder != null) {
            recorder.doWork();
        }
    }

    @Override
    public void close() {
        if (recorder != null) {
            recorder.close();
            recorder = null;
        }
    }
}

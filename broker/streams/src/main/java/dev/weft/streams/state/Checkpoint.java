package dev.weft.streams.state;

import dev.weft.protocol.stream.Records;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.disk.SafeFile;
import dev.weft.streams.disk.StreamFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The state of the streams that have changed, as of one command. It is taken on the store's thread, and may be written on another. */
public final class Checkpoint {
    private final Disk disk;
    private final List<Part> parts = new ArrayList<>();
    private long stateBytes;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Part(Path directory, List<Path> unsynced, SafeFile file, byte[] state, List<Path> needless) {}

    /** For a table whose journal has no epochs. */
    public Checkpoint(StreamTable table) throws IOException {
        this(table, 0);
    }

    /** It covers the entries from before this epoch of the journal. If it is not written, the table must be opened again. */
    public Checkpoint(StreamTable table, long epoch) throws IOException {
        disk = table.storage.disk();
        for (StoredStream stream : table.changed) {
            stream.savedBefore = epoch;
            byte[] state = Records.encode(StoredStream.Saved.class, stream.save());
            StreamFiles files = stream.content.files;
            parts.add(new Part(files.directory, files.takeUnsynced(), stream.stateFile, state, files.takeNeedless()));
            stateBytes += state.length;
        }
        table.changed.clear();
    }

    /** Whether one would give disk space back. */
    public static boolean wouldFreeSpace(StreamTable table) {
        return table.changed.stream().anyMatch(stream -> stream.content.files.hasNeedless());
    }

    public long stateBytes() {
        return stateBytes;
    }

    public void write() throws IOException {
        disk.together(parts.stream().<IoTask>map(part -> () -> write(part)).toList());
    }

    /** Unless its stream has been removed meanwhile. */
    private void write(Part part) throws IOException {
        if (disk.exists(part.directory)) {
            for (Path each : part.unsynced) {
                disk.sync(each);
            }
            part.file.write(part.state);
            for (Path each : part.needless) {
                disk.delete(each);
            }
        }
    }
}

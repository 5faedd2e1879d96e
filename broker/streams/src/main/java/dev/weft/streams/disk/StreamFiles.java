package dev.weft.streams.disk;

import dev.weft.protocol.stream.Bytes;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The numbered files in one stream's directory. It knows which of them the next checkpoint must sync, and which it makes needless. */
public final class StreamFiles {
    public final Path directory;

    private final Disk disk;
    private final LruCache<Path, Disk.File> open;
    private final WriteBuffer writes;
    private final Set<Path> unsynced = new LinkedHashSet<>();
    private final List<Path> needless = new ArrayList<>();
    private boolean hasNew;

    /** The files that are open, and the buffer, are shared by all streams. */
    public StreamFiles(Path directory, Disk disk, LruCache<Path, Disk.File> open, WriteBuffer writes) {
        this.writes = writes;
        this.directory = directory;
        this.disk = disk;
        this.open = open;
    }

    /** Returns how much it has read. A file that is missing, or a place in it that the disk cannot read, gives nothing. */
    public int read(Path path, long position, byte[] into, int length) throws IOException {
        writes.flush(path);
        Disk.File file;
        try {
            file = file(path, false);
        } catch (NoSuchFileException missing) {
            return 0;
        }
        try {
            return file.read(position, into, 0, length);
        } catch (IOException badSector) {
            open.remove(path);
            return 0;
        }
    }

    /** The bytes may stay in the {@link WriteBuffer} until the file is read, or a checkpoint is taken. */
    public void write(Path path, long position, Bytes bytes) throws IOException {
        hasNew |= position == 0;
        unsynced.add(path);
        writes.write(this, path, position, bytes);
    }

    /** Deletes it once a checkpoint no longer names it. */
    public void discard(Path path) {
        writes.forget(path);
        open.remove(path);
        unsynced.remove(path);
        needless.add(path);
    }

    /** For a file that must not be found at the next start. */
    public void deleteNow(Path path) throws IOException {
        writes.forget(path);
        open.remove(path);
        disk.delete(path);
    }

    public boolean hasNeedless() {
        return !needless.isEmpty();
    }

    /** With the directory itself, if it has new entries. */
    public List<Path> takeUnsynced() throws IOException {
        writes.flush();
        var taken = new ArrayList<>(unsynced);
        if (hasNew) {
            taken.add(directory);
        }
        unsynced.clear();
        hasNew = false;
        return taken;
    }

    public List<Path> takeNeedless() {
        List<Path> taken = List.copyOf(needless);
        needless.clear();
        return taken;
    }

    public void close() {
        writes.forget(directory);
        open.removeIf(path -> directory.equals(path.getParent()));
    }

    void writeNow(Path path, long position, Bytes bytes) throws IOException {
        file(path, true).write(position, bytes);
    }

    private Disk.File file(Path path, boolean creates) throws IOException {
        Disk.File file = open.get(path);
        if (file == null) {
            file = disk.open(path, creates);
            open.put(path, file);
        }
        return file;
    }
}

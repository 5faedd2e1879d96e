package dev.weft.streams.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.weft.client.internal.stream.Fields;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/** All the streams in one data directory, which changes by {@link Command}s. */
public final class Store implements AutoCloseable {
    /** Left free, so that state can be saved and streams purged when the disk is full. */
    private static final long RESERVE_BYTES = 16 * 1024 * 1024;

    private static final System.Logger LOG = System.getLogger(Store.class.getName());

    /** On a stream's directory while it is being made or removed. */
    private static final String UNFINISHED = ".unfinished";

    private final Path directory;
    private final SafeFile catalog;
    private final Disk disk;
    private final FileChannel lock;
    private final Archives archives;
    private final Map<Long, StoredStream> streams = new LinkedHashMap<>();

    /** Opens every stream, or none: one that is quietly missing could be made anew, and its consumers would skip what it had. */
    public Store(Path data, Path sharedMemory, Disk disk) throws IOException {
        this.disk = disk;
        directory = Files.createDirectories(data.resolve("streams"));
        lock = FileChannel.open(data.resolve("lock"), CREATE, WRITE);
        try {
            requireLock();
            catalog = new SafeFile(data.resolve("catalog"), disk);
            archives = new Archives(data.resolve("archives"), sharedMemory, disk);
            disk.sync(data);
            disk.sync(data.resolve(".."));
            for (Path each : Archives.list(directory)) {
                if (each.toString().endsWith(UNFINISHED)) {
                    IoUtil.delete(each.toFile(), true);
                } else if (Files.isDirectory(each)) {
                    StoredStream stream = StoredStream.open(each, archives);
                    streams.put(stream.id, stream);
                }
            }
        } catch (IOException | RuntimeException e) {
            CloseHelper.quietClose(lock);
            throw e;
        }
    }

    /** Where it remembers the streams of the whole mesh. */
    public SafeFile catalog() {
        return catalog;
    }

    public List<StoredStream> streams() {
        return new ArrayList<>(streams.values());
    }

    public @Nullable StoredStream find(long id) {
        return streams.get(id);
    }

    /** How much more may be stored. */
    public long room() {
        return Math.max(0, disk.freeBytes(directory) - RESERVE_BYTES);
    }

    /** What a leader has stored may take some of the reserve, or a replica with a like disk would lack the last of it. */
    public boolean hasRoomForCopy(long bytes) {
        return disk.freeBytes(directory) - RESERVE_BYTES / 2 > bytes;
    }

    /** A command for a stream that has gone does nothing. */
    public void apply(Command command) throws IOException {
        StoredStream stream = streams.get(command.stream());
        if (stream == null) {
            if (command.kind() == Command.CREATE) {
                create(Fields.of(command.body(0)));
            }
            return;
        }
        switch (command.kind()) {
            // A replicated stream's messages are in the log until the next snapshot, which syncs them.
            case Command.APPEND ->
                stream.append(
                        command.array(),
                        Command.HEADER_LENGTH,
                        command.length(),
                        stream.spec().sync() && stream.spec().replicas() == 1);
            case Command.CONSUMER -> {
                stream.syncUnlessLogged();
                stream.consumers.save(command.name(), command.body((int) command.number()));
            }
            case Command.PURGE -> stream.purge(command.number());
            case Command.FINISH_RESTORING -> stream.finishRestoring(command.number());
            case Command.REMOVE -> remove(stream);
            case Command.CREATE -> stream.amend(Fields.of(command.body(0)));
            default -> throw new IOException("a command is of a later version of Weft");
        }
    }

    public void tick() {
        archives.tick();
    }

    @Override
    public void close() {
        for (StoredStream stream : streams.values()) {
            try {
                stream.close();
            } catch (IOException e) {
                LOG.log(Level.WARNING, "Cannot save the state in " + stream.directory + ": " + e.getMessage());
            }
        }
        CloseHelper.quietCloseAll(archives, lock);
    }

    private void create(Fields settings) throws IOException {
        Path whole =
                directory.resolve(settings.spec().name() + "." + HexFormat.of().toHexDigits(settings.number("id")));
        Path unfinished = unfinished(whole);
        IoUtil.delete(unfinished.toFile(), true);
        StoredStream.create(Files.createDirectory(unfinished), archives, settings);
        Files.move(unfinished, whole);
        disk.sync(directory);
        StoredStream stream = StoredStream.open(whole, archives);
        streams.put(stream.id, stream);
    }

    private void remove(StoredStream stream) throws IOException {
        stream.purge(stream.next());
        Path unfinished = Files.move(stream.directory, unfinished(stream.directory));
        streams.remove(stream.id);
        disk.sync(directory);
        IoUtil.delete(unfinished.toFile(), true);
    }

    private void requireLock() throws IOException {
        try {
            if (lock.tryLock() == null) {
                throw new IOException("another broker is using it. Give each its own directory.");
            }
        } catch (OverlappingFileLockException e) {
            throw new IOException("another broker in this process is using it. Give each its own directory.", e);
        }
    }

    private static Path unfinished(Path stream) {
        return stream.resolveSibling(stream.getFileName() + UNFINISHED);
    }
}

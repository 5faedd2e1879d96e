package dev.weft.streams.state;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Records;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.disk.SafeFile;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The streams in one directory, which the commands of one journal change. Each has a directory of its own. */
public final class StreamTable implements AutoCloseable {
    /** On a stream's directory while it is being made or removed. */
    public static final String UNFINISHED = ".unfinished";

    private static final System.Logger LOG = System.getLogger(StreamTable.class.getName());
    private static final String STATE = "state";
    private static final Pattern OWN_DIRECTORY = Pattern.compile(".+\\.[0-9a-f]{16}\\.[0-9]+");

    /** So many take seconds to open. */
    private static final int MANY = 1000;

    public final Storage storage;

    final Set<StoredStream> changed = new LinkedHashSet<>();
    final Set<StoredStream> untended = new LinkedHashSet<>();

    private final Path directory;
    private final Disk disk;
    private final boolean isReplicated;
    private final Listener listener;
    private final Map<Long, StoredStream> streams = new LinkedHashMap<>();

    /** What the disk had free when it was last asked, less what has been written since. */
    private long freeBytes;

    /** Hears of streams that commands make, change and remove. */
    public interface Listener {
        Listener NONE = new Listener() {};

        default void onConfigured(StoredStream stream) {}

        /** It may not have been here. */
        default void onRemoved(long id, boolean hasMoved) {}
    }

    /** One stream's directory. Many can be read at once, so that a disk with nothing in its cache is not asked for one file after another. */
    private final class Opening {
        private final Path own;
        private final SafeFile file;
        private StoredStream.@Nullable Saved saved;
        private List<Path> present = List.of();

        Opening(Path own) {
            this.own = own;
            file = new SafeFile(own.resolve(STATE), disk);
        }

        /** On any thread. */
        void read() throws IOException {
            byte[] state = file.readAndMend();
            saved = state == null ? null : Records.decode(StoredStream.Saved.class, state);
            present = disk.list(own);
        }

        StoredStream finish() throws IOException {
            if (saved == null) {
                throw new IOException("both copies of " + own.resolve(STATE)
                        + " are damaged. Move that directory away, and restore the stream from a backup.");
            }
            var stream = new StoredStream(own, storage, file, saved, isReplicated);
            stream.content.tidy(disk, present);
            streams.put(stream.id, stream);
            untended.add(stream);
            return stream;
        }
    }

    /** Opens every stream, or none: one that is quietly missing could be made anew, and its consumers would skip what it had. */
    public StreamTable(Path directory, Storage storage, boolean isReplicated, Listener listener) throws IOException {
        this.directory = directory;
        this.storage = storage;
        this.isReplicated = isReplicated;
        this.listener = listener;
        disk = storage.disk();
        // Its last owner may have died between a change and the sync.
        disk.sync(directory);
        var found = new ArrayList<Opening>();
        for (Path each : disk.list(directory)) {
            if (each.toString().endsWith(UNFINISHED)) {
                disk.delete(each);
            } else if (OWN_DIRECTORY.matcher(each.getFileName().toString()).matches()) {
                found.add(new Opening(each));
            }
        }
        if (found.size() >= MANY) {
            LOG.log(Level.INFO, "Opening " + found.size() + " streams in " + directory + ".");
        }
        disk.together(found.stream().<IoTask>map(each -> each::read).toList());
        for (Opening each : found) {
            each.finish();
        }
        measureRoom();
    }

    public Collection<StoredStream> streams() {
        return streams.values();
    }

    public @Nullable StoredStream find(long id) {
        return streams.get(id);
    }

    /** How much more may be stored, as of the last {@link #measureRoom}. */
    public long room() {
        return Math.max(0, freeBytes - storage.limits().reserveBytes());
    }

    public void measureRoom() {
        freeBytes = disk.freeBytes(directory);
    }

    /**
     * Applies an entry of a journal, and has the upkeep watch the memory of the indexes.
     *
     * @param epoch the entry's, so that streams whose checkpoint covers it are passed over
     */
    public void apply(Bytes entry, long epoch, Upkeep upkeep) throws IOException {
        measureRoom();
        var in = new ByteReader(entry);
        if (in.getByte() != Command.FORMAT) {
            throw new IOException("the journal is of a later version of Weft");
        }
        while (in.remaining() > 0) {
            Command command = Records.read(in, Command.class);
            StoredStream stream = streams.get(command.stream());
            if (stream == null || stream.savedBefore <= epoch) {
                apply(command, false);
            } else {
                touch(stream); // a sync of its state may have failed, so that is written again before the entry is
                // forgotten
            }
            if (stream != null && command instanceof Command.Append) {
                upkeep.onGrown(stream);
            }
        }
        storage.writes().flush();
    }

    /**
     * A command for a stream that has gone does nothing.
     *
     * @param isLeaders whether this store has worked it out, and so has looked for room
     */
    public void apply(Command command, boolean isLeaders) throws IOException {
        StoredStream stream = streams.get(command.stream());
        if (command instanceof Command.Remove remove) {
            remove(stream, remove);
        } else if (stream == null && command instanceof Command.Configure configure) {
            listener.onConfigured(create(configure.settings(), 0));
        } else if (stream != null) {
            touch(stream);
            change(stream, command, isLeaders);
        }
    }

    /** Brings a stream into line with a snapshot, which it may be ahead of or behind. */
    public void restore(Settings settings, Image image) throws IOException {
        apply(new Command.Configure(settings), false);
        StoredStream stream = Objects.requireNonNull(streams.get(settings.id()));
        touch(stream);
        stream.adopt(image, stream.next());
        stream.onLogFrom(image.next());
    }

    /** Ends the loading of a stream. Those of the image's messages that it has not been given are missing. */
    public void adoptWhole(StoredStream stream, Image image) {
        touch(stream);
        stream.adopt(image, 0);
    }

    /** Has the next checkpoint save the streams that name a later epoch than the journal can have reached, since they come from another. */
    public void touchSavedAfter(long epoch) {
        streams.values().stream().filter(stream -> stream.savedBefore > epoch).forEach(this::touch);
    }

    /** The stream has been changed other than by a command. */
    public void touch(StoredStream stream) {
        changed.add(stream);
        untended.add(stream);
    }

    /** The ids of its messages count from this time at the earliest. */
    public StoredStream create(Settings settings, long idsSinceMs) throws IOException {
        Path whole = directory.resolve(
                settings.config().name() + "." + HexFormat.of().toHexDigits(settings.id()) + "." + settings.edition());
        Path unfinished = unfinished(whole);
        disk.delete(unfinished);
        disk.createDirectory(unfinished);
        new SafeFile(unfinished.resolve(STATE), disk)
                .write(Records.encode(StoredStream.Saved.class, StoredStream.Saved.empty(settings, idsSinceMs)));
        disk.move(unfinished, whole);
        disk.sync(directory);
        var opening = new Opening(whole);
        opening.read();
        return opening.finish();
    }

    @Override
    public void close() {
        disk.awaitBackground();
        storage.openFiles().removeIf(path -> path.startsWith(directory));
        storage.reads().forget();
        storage.writes().forget(directory);
    }

    private void change(StoredStream stream, Command command, boolean isLeaders) throws IOException {
        if (command instanceof Command.Append append) {
            // What a leader has stored may take half of the reserve, or a replica with a like disk would lack the last
            // of it.
            boolean hasRoom = isLeaders
                    || !isReplicated
                    || freeBytes - storage.limits().reserveBytes() / 2
                            > append.blocks().length();
            stream.append(append, hasRoom);
            freeBytes -= 2L * append.blocks().length(); // the journal has them too
        } else if (command instanceof Command.Advance advance) {
            ConsumerState consumer = stream.consumers.get(advance.name());
            if (consumer != null) {
                consumer.apply(advance.progress());
            }
        } else if (command instanceof Command.Delete delete) {
            stream.delete(delete);
        } else if (command instanceof Command.PutConsumer put) {
            stream.putConsumer(put.consumer());
        } else if (command instanceof Command.RemoveConsumer remove) {
            stream.consumers.remove(remove.name());
        } else if (command instanceof Command.CountGaps gaps) {
            stream.countGaps(gaps.total());
        } else if (command instanceof Command.SetClock clock) {
            stream.setClock(clock);
        } else if (command instanceof Command.Adopt adopt) {
            boolean isNews = stream.configure(adopt.settings());
            stream.adopt(adopt.image(), isNews ? 0 : stream.next());
            listener.onConfigured(stream);
        } else {
            stream.configure(((Command.Configure) command).settings());
            listener.onConfigured(stream);
        }
    }

    private void remove(@Nullable StoredStream stream, Command.Remove command) throws IOException {
        if (stream != null) {
            disk.awaitBackground();
            Path own = stream.content.files.directory;
            stream.content.files.close();
            disk.move(own, unfinished(own));
            disk.sync(directory);
            streams.remove(stream.id);
            changed.remove(stream);
            untended.remove(stream);
            disk.delete(unfinished(own));
        }
        listener.onRemoved(command.stream(), command.hasMoved());
    }

    private static Path unfinished(Path stream) {
        return stream.resolveSibling(stream.getFileName() + UNFINISHED);
    }
}

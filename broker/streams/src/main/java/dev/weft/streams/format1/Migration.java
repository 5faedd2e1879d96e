package dev.weft.streams.format1;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.disk.SafeFile;
import dev.weft.streams.index.IndexQueries;
import dev.weft.streams.state.Checkpoint;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Producers;
import dev.weft.streams.state.Settings;
import dev.weft.streams.state.Storage;
import dev.weft.streams.state.StoredStream;
import dev.weft.streams.state.StreamTable;
import dev.weft.streams.state.Upkeep;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * Converts a data directory, one stream after another. Each is written anew in a directory of its own, which is moved into place when it is
 * whole. Only then does the old one go, so a start after a crash at any point goes on where this stopped.
 */
public final class Migration {
    private static final System.Logger LOG = System.getLogger(Migration.class.getName());
    private static final int APPEND_BYTES = 1 << 20;

    private final Storage storage;
    private final Disk disk;
    private final Path data;
    private final Path staging;

    private Migration(Path data, Storage storage) {
        this.storage = storage;
        this.data = data;
        disk = storage.disk();
        staging = data.resolve("converting");
    }

    /** Does nothing to a directory of the present format. The directories of the streams with one replica and with more must exist. */
    public static void run(Path data, Path local, Path replicated, Storage storage) throws IOException {
        Disk disk = storage.disk();
        var migration = new Migration(data, storage);
        for (Path old : disk.list(local)) {
            if (old.getFileName().toString().matches("[^.]+\\.[0-9a-f]{16}")) {
                migration.convert(old, local, replicated);
            }
        }
        disk.delete(migration.staging);
        disk.delete(data.resolve("archives"));
    }

    private void convert(Path old, Path local, Path replicated) throws IOException {
        byte[] saved = new SafeFile(old.resolve("state"), disk).read();
        if (saved == null) {
            throw new IOException("both copies of " + old.resolve("state")
                    + " are damaged. Move that directory away, and restore the stream from a backup.");
        }
        var in = new DataInputStream(new ByteArrayInputStream(saved));
        Settings settings = Format1.settings(Bytes.of(in.readNBytes(in.readInt())));
        var recordings = new Format1Recordings(disk, data.resolve("archives"), old.resolve("mark"), in);
        Path home = settings.config().replicas() == 1 ? local : replicated;
        String id = "." + HexFormat.of().toHexDigits(settings.id()) + ".";
        if (disk.list(home).stream()
                .map(each -> each.getFileName().toString())
                .noneMatch(name -> name.contains(id) && !name.endsWith(StreamTable.UNFINISHED))) {
            LOG.log(
                    Level.INFO,
                    "Converting the stream " + settings.config().name()
                            + " to the present format. That needs room for a copy of it.");
            disk.delete(staging);
            disk.createDirectory(staging);
            copy(settings, recordings, in, consumersIn(old.resolve("consumers"), recordings.first));
            Path whole = disk.list(staging).get(0);
            disk.move(whole, home.resolve(whole.getFileName()));
        }
        disk.sync(home);
        Path leaving = old.resolveSibling(old.getFileName() + StreamTable.UNFINISHED);
        disk.move(old, leaving);
        disk.sync(local);
        disk.delete(leaving);
        for (Path file : recordings.files()) {
            disk.delete(file);
        }
    }

    /** The rest of the state has each producer's latest batch, and the ids that were remembered. */
    private void copy(
            Settings settings, Format1Recordings recordings, DataInput rest, List<ConsumerState.Saved> consumers)
            throws IOException {
        var batches = new LinkedHashMap<Long, Producers.Outcome>();
        for (int count = rest.readInt(); count > 0; count--) {
            var batch = new Producers.Outcome(rest.readLong(), rest.readLong(), 0, rest.readLong(), new long[0]);
            batches.put(batch.producer(), batch);
        }
        try (var table = new StreamTable(staging, storage, false, StreamTable.Listener.NONE)) {
            StoredStream stream = table.create(settings, storage.clock().nowMs());
            for (int count = rest.readInt(); count > 0; count--) {
                Bytes id = Bytes.of(rest.readUTF().getBytes(UTF_8));
                long sequence = rest.readLong();
                if (sequence < recordings.first) {
                    stream.content.index.addId(id, sequence, 0, IndexQueries.ANY_CONTENT);
                }
            }
            var upkeep = new Upkeep(table, storage.limits().memtableBytes(), indexed -> {});
            var reader = new BlockReader();
            var out = new BlockWriter(APPEND_BYTES);
            long[] until = {recordings.first};
            IoTask append = () -> {
                table.apply(
                        new Command.Append(stream.id, stream.next(), until[0], Producers.Outcome.NONE, out.finish()),
                        true);
                out.clear();
                upkeep.onGrown(stream);
            };
            recordings.forEach((block, behind) -> {
                batches.merge(
                        block.producer(),
                        new Producers.Outcome(block.producer(), block.batch(), 0, block.sequence(), new long[0]),
                        (known, now) -> now.number() > known.number() ? now : known);
                reader.read(block, (sequence, body) -> {
                    if (sequence >= until[0]) {
                        out.add(sequence, block.subject(), block.timeMs(), body);
                        until[0] = sequence + 1;
                    }
                });
                if (out.length() >= APPEND_BYTES) {
                    append.run();
                }
                return true;
            });
            append.run();
            stream.content.index.flush();
            table.adoptWhole(
                    stream,
                    Format1.image(
                            recordings.first,
                            Math.max(until[0], recordings.next),
                            consumers,
                            List.copyOf(batches.values())));
            new Checkpoint(table).write();
        }
    }

    private List<ConsumerState.Saved> consumersIn(Path directory, long first) throws IOException {
        var consumers = new ArrayList<ConsumerState.Saved>();
        List<Path> copies = disk.exists(directory) ? disk.list(directory) : List.of();
        for (String name : copies.stream()
                .map(copy -> copy.getFileName().toString().replaceFirst("\\.[01]$", ""))
                .distinct()
                .toList()) {
            var file = new SafeFile(directory.resolve(name), disk);
            byte[] state = file.read();
            if (state != null) {
                consumers.add(Format1.consumer(name, state));
            } else if (file.hasBothCopies()) {
                LOG.log(
                        Level.ERROR,
                        "The position in " + directory.resolve(name)
                                + " is lost. That consumer is paused: reset it to where it should go on, and resume it.");
                var none = new long[0];
                consumers.add(new ConsumerState.Saved(
                        1,
                        name,
                        ">",
                        0,
                        new byte[0],
                        new ConsumerState.Progress(
                                first, 0, 0, false, true, none, none, none, none, 0, first - 1, List.of())));
            }
        }
        return consumers;
    }
}

package dev.weft.streams.format1;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Image;
import dev.weft.streams.state.Producers;
import dev.weft.streams.state.Settings;
import dev.weft.streams.state.StoredStream;
import dev.weft.streams.state.StreamTable;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The commands and snapshots of the replicated log, which stay in it until it is next trimmed. */
public final class Format1Log {
    public static final byte VERSION = 1;

    private static final byte CREATE = 1;
    private static final byte REMOVE = 2;
    private static final byte APPEND = 3;
    private static final byte PURGE = 4;
    private static final byte CONSUMER = 5;
    private static final byte FINISH_RESTORING = 6;

    private Format1Log() {}

    /** A command is, little-endian: a u8 version, a u8 kind, the stream's i64 id, an i64 number and a body. */
    public static void apply(byte[] command, StreamTable table) throws IOException {
        var in = new ByteReader(new Bytes(command, 1, command.length - 1));
        int kind = in.getByte();
        long id = in.getLong();
        long number = in.getLong();
        StoredStream stream = table.find(id);
        if (kind == CREATE) {
            create(Format1.settings(in.take(in.remaining())), table);
        } else if (kind == REMOVE) {
            table.apply(new Command.Remove(id, false), false);
        } else if (kind == APPEND) {
            append(id, number, in.take(in.remaining()), table);
        } else if (kind == PURGE && stream != null) {
            table.apply(new Command.Delete(id, stream.keptBetween(0, number).encode(), number, true), false);
        } else if (kind == CONSUMER) {
            String name = new String(in.take((int) number).copy(), US_ASCII);
            table.apply(
                    in.remaining() == 0
                            ? new Command.RemoveConsumer(id, name)
                            : new Command.PutConsumer(
                                    id,
                                    Format1.consumer(
                                            name, in.take(in.remaining()).copy())),
                    false);
        } else if (kind == FINISH_RESTORING
                && stream != null
                && stream.settings().phase() == Settings.Phase.RESTORING) {
            Image image = Image.of(
                    Math.max(number, stream.next()),
                    stream.holdings.live,
                    stream.image().consumers(),
                    List.of());
            table.apply(new Command.Adopt(stream.settings().in(Settings.Phase.OPEN), image), false);
        }
    }

    /**
     * A snapshot is, big-endian: a u8 version, the ids of removed streams, and for each stream its settings, its first and next sequence
     * numbers and its consumers. Each list and each array of bytes follows its i32 length.
     */
    public static void restore(byte[] snapshot, StreamTable table) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(snapshot, 1, snapshot.length - 1));
        for (int count = in.readInt(); count > 0; count--) {
            table.apply(new Command.Remove(in.readLong(), true), false);
        }
        for (int count = in.readInt(); count > 0; count--) {
            Settings settings = Format1.settings(Bytes.of(in.readNBytes(in.readInt())));
            long first = in.readLong();
            long next = in.readLong();
            var consumers = new ArrayList<ConsumerState.Saved>();
            for (int left = in.readInt(); left > 0; left--) {
                consumers.add(Format1.consumer(in.readUTF(), in.readNBytes(in.readInt())));
            }
            table.restore(
                    settings,
                    Format1.image(
                            first,
                            next,
                            consumers,
                            create(settings, table).image().batches()));
        }
    }

    private static StoredStream create(Settings settings, StreamTable table) throws IOException {
        StoredStream known = table.find(settings.id());
        StoredStream stream = known != null
                ? known
                : table.create(settings, table.storage.clock().nowMs());
        table.apply(new Command.Configure(settings), false);
        return stream;
    }

    /** One command had the batches of several producers. */
    private static void append(long id, long before, Bytes blocks, StreamTable table) throws IOException {
        var first = new Block();
        var last = new Block();
        long from = before;
        for (int start = blocks.offset(), at = start; at < blocks.limit(); ) {
            first.wrap(blocks.array(), start);
            at += last.wrap(blocks.array(), at).length();
            Block following = new Block().wrap(blocks.array(), at);
            if (at == blocks.limit()
                    || following.producer() != first.producer()
                    || following.batch() != first.batch()) {
                var batch = new Producers.Outcome(first.producer(), first.batch(), 0, first.sequence(), new long[0]);
                table.apply(
                        new Command.Append(id, from, last.end(), batch, new Bytes(blocks.array(), start, at - start)),
                        false);
                from = last.end();
                start = at;
            }
        }
    }
}

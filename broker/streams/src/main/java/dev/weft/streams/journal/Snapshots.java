package dev.weft.streams.journal;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Records;
import dev.weft.streams.format1.Format1Log;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.StreamTable;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What stands in for the trimmed part of the replicated log: which streams there are, and the {@link Image} of each. The messages themselves are
 * copied from replica to replica. A snapshot is the byte {@link Command#FORMAT} and a {@link Saved}.
 */
final class Snapshots {
    private static final int MAX_REMOVED = 65_536;

    /** The streams that the log has named. Others on this disk come later in it, or are not its own. */
    private final Set<Long> known = new HashSet<>();

    private final Set<Long> removed = new LinkedHashSet<>();

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Saved(long[] removed, List<Command.Adopt> streams) {}

    boolean knows(long stream) {
        return known.contains(stream);
    }

    void onKnown(long stream) {
        known.add(stream);
        removed.remove(stream);
    }

    void onRemoved(long stream) {
        known.remove(stream);
        removed.add(stream);
        if (removed.size() > MAX_REMOVED) {
            removed.remove(removed.iterator().next());
        }
    }

    byte[] take(StreamTable table) {
        ByteWriter out = new ByteWriter(1024).putByte(Command.FORMAT);
        Records.write(
                out,
                Saved.class,
                new Saved(
                        removed.stream().mapToLong(id -> id).toArray(),
                        table.streams().stream()
                                .filter(stream -> knows(stream.id))
                                .map(stream -> new Command.Adopt(stream.settings(), stream.image()))
                                .toList()));
        return out.toArray();
    }

    /** Brings the table into line. The mesh has long been told of the streams that were removed. */
    void restore(byte[] snapshot, StreamTable table) throws IOException {
        known.clear();
        removed.clear();
        if (snapshot.length == 0) {
            return;
        } else if (snapshot[0] == Format1Log.VERSION) {
            Format1Log.restore(snapshot, table);
            return;
        } else if (snapshot[0] != Command.FORMAT) {
            throw new IOException("the replicated log is of a later version of Weft");
        }
        Saved saved = Records.read(new ByteReader(new Bytes(snapshot, 1, snapshot.length - 1)), Saved.class);
        for (long id : saved.removed) {
            table.apply(new Command.Remove(id, true), false);
        }
        for (Command.Adopt stream : saved.streams) {
            table.restore(stream.settings(), stream.image());
        }
    }
}

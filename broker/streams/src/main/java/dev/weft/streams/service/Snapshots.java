package dev.weft.streams.service;

import dev.weft.client.internal.stream.Fields;
import dev.weft.streams.storage.Command;
import dev.weft.streams.storage.ConsumerFiles;
import dev.weft.streams.storage.Store;
import dev.weft.streams.storage.StoredStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What stands in for the trimmed part of the replicated log: which streams there are, how far each has got, and their consumers.
 * The messages themselves are copied from replica to replica.
 *
 * <p>It is, big-endian: a u8 version, the ids of removed streams, and for each stream its settings, its first and next sequence
 * numbers and its consumers. Each list and each array of bytes follows its i32 length.
 */
final class Snapshots {
    private static final int VERSION = 1;
    private static final int MAX_REMOVED = 65_536;

    private final Store store;

    /** The streams that the log has named. Others on this disk come later in it, or are not its own. */
    private final Set<Long> known = new HashSet<>();

    private final Set<Long> removed = new LinkedHashSet<>();

    Snapshots(Store store) {
        this.store = store;
    }

    boolean knows(long stream) {
        return known.contains(stream);
    }

    void onApplied(Command command) {
        if (command.isCreate()) {
            known.add(command.stream());
        } else if (command.isRemove()) {
            known.remove(command.stream());
            removed.add(command.stream());
            if (removed.size() > MAX_REMOVED) {
                removed.remove(removed.iterator().next());
            }
        }
    }

    /** Syncs the streams first, since the log will forget their messages. */
    byte[] take() throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        out.writeByte(VERSION);
        out.writeInt(removed.size());
        for (long id : removed) {
            out.writeLong(id);
        }
        List<StoredStream> streams =
                store.streams().stream().filter(stream -> knows(stream.id)).toList();
        out.writeInt(streams.size());
        for (StoredStream stream : streams) {
            stream.sync();
            write(out, stream.settings().encode());
            out.writeLong(stream.first());
            out.writeLong(stream.next());
            out.writeInt(stream.consumers.states().size());
            for (Map.Entry<String, byte[]> consumer : stream.consumers.states().entrySet()) {
                out.writeUTF(consumer.getKey());
                write(out, consumer.getValue());
            }
        }
        return bytes.toByteArray();
    }

    /** Brings the disk into line, and returns each stream's next sequence number, which it may have yet to reach. */
    Map<Long, Long> restore(byte[] snapshot) throws IOException {
        known.clear();
        removed.clear();
        Map<Long, Long> ends = new HashMap<>();
        if (snapshot.length == 0) {
            return ends;
        }
        var in = new DataInputStream(new ByteArrayInputStream(snapshot));
        if (in.readByte() != VERSION) {
            throw new IOException("the replicated log is of a later version of Weft");
        }
        for (int count = in.readInt(); count > 0; count--) {
            apply(Command.remove(in.readLong()));
        }
        for (int count = in.readInt(); count > 0; count--) {
            Fields settings = Fields.of(in.readNBytes(in.readInt()));
            apply(Command.create(settings));
            StoredStream stream = Objects.requireNonNull(store.find(settings.number("id")));
            long first = in.readLong();
            if (first > stream.first()) {
                stream.purge(first);
            }
            if (stream.isRestoring() && !settings.is("restoring")) {
                stream.finishRestoring(0);
            }
            ends.put(stream.id, in.readLong());
            restoreConsumers(stream.consumers, in);
        }
        return ends;
    }

    private void apply(Command command) throws IOException {
        store.apply(command);
        onApplied(command);
    }

    private static void restoreConsumers(ConsumerFiles consumers, DataInputStream in) throws IOException {
        Map<String, byte[]> wanted = new HashMap<>();
        consumers.states().keySet().forEach(name -> wanted.put(name, new byte[0]));
        for (int count = in.readInt(); count > 0; count--) {
            wanted.put(in.readUTF(), in.readNBytes(in.readInt()));
        }
        for (Map.Entry<String, byte[]> each : wanted.entrySet()) {
            if (!Arrays.equals(each.getValue(), consumers.states().get(each.getKey()))) {
                consumers.save(each.getKey(), each.getValue());
            }
        }
    }

    private static void write(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }
}

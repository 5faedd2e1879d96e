package dev.weft.streams.format1;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Image;
import dev.weft.streams.state.Producers;
import dev.weft.streams.state.Settings;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The values that its files and commands share. */
final class Format1 {
    private Format1() {}

    /** Named values, each name and each value a u16 length and UTF-8. */
    static Map<String, String> fields(Bytes encoded) {
        var fields = new HashMap<String, String>();
        for (var in = new ByteReader(encoded); in.remaining() > 0; ) {
            fields.put(text(in), text(in));
        }
        return fields;
    }

    static String text(Map<String, String> fields, String name) {
        String value = fields.get(name);
        if (value == null) {
            throw new ProtocolException("the field " + name + " is missing");
        }
        return value;
    }

    static long number(Map<String, String> fields, String name) {
        return Long.parseLong(text(fields, name));
    }

    /** The end of a restore was no new edition there, and is one here. */
    static Settings settings(Bytes encoded) {
        Map<String, String> fields = fields(encoded);
        String subjects = text(fields, "subjects");
        boolean isRestoring = Boolean.parseBoolean(fields.get("restoring"));
        return new Settings(
                number(fields, "id"),
                2 * Long.parseLong(fields.getOrDefault("edition", "0")) + (isRestoring ? 0 : 1),
                StreamConfig.of(
                        text(fields, "name"),
                        subjects.isEmpty() ? List.of() : List.of(subjects.split(" ")),
                        number(fields, "maxAgeMs"),
                        number(fields, "maxBytes"),
                        (int) number(fields, "replicas"),
                        Boolean.parseBoolean(text(fields, "sync"))),
                isRestoring ? Settings.Phase.RESTORING : Settings.Phase.OPEN,
                0,
                "");
    }

    /**
     * Big-endian: the filter as modified UTF-8, the i64 next, missed and ack wait, the messages that are out with their i32 attempts, and those
     * ahead of the next that are done with. Each list follows its i32 length. An i64 id may come last.
     */
    static ConsumerState.Saved consumer(String name, byte[] state) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(state));
        String filter = in.readUTF();
        long next = in.readLong();
        long missed = in.readLong();
        in.readLong();
        var out = new long[in.readInt()];
        var attempts = new long[out.length];
        for (int i = 0; i < out.length; i++) {
            out[i] = in.readLong();
            attempts[i] = in.readInt();
        }
        var done = new SequenceSet();
        for (int count = in.readInt(); count > 0; count--) {
            done.add(in.readLong());
        }
        long id = in.available() > 0 ? in.readLong() : 0;
        // With a filter, the messages in between cannot be told from those that it passes over, so those ahead come
        // again.
        var between = new SequenceSet();
        if (filter.equals(">")) {
            between.add(next, done.last());
            next = Math.max(next, done.last() + 1);
        }
        return new ConsumerState.Saved(
                id | 1,
                name,
                filter,
                0,
                between.removeAll(done).encode(),
                ConsumerState.Progress.of(next, missed, out, attempts));
    }

    /** Of a stream that has all messages from one number up to another. */
    static Image image(long first, long next, List<ConsumerState.Saved> consumers, List<Producers.Outcome> batches) {
        var live = new SequenceSet();
        live.add(first, next);
        return Image.of(next, live, consumers, batches);
    }

    private static String text(ByteReader in) {
        return in.take(in.getByte() | in.getByte() << Byte.SIZE).text();
    }
}

package dev.weft.streams.index;

import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The entries that are in no file yet. */
final class Memtable {
    /** The newest numbers of a subject are found by reading a whole entry. */
    private static final int POSTINGS_BYTES = 192;

    private static final int OVERHEAD = 130;

    private final TreeMap<byte[], ByteWriter> entries = new TreeMap<>(Arrays::compareUnsigned);
    private final Map<ByteBuffer, Postings> open = new HashMap<>();
    private long memoryBytes;

    /** A subject's latest entry. */
    private static final class Postings {
        final ByteWriter value = new ByteWriter(8);
        long last;
    }

    long memoryBytes() {
        return memoryBytes;
    }

    int size() {
        return entries.size();
    }

    void put(byte[] key, ByteWriter value) {
        entries.put(key, value);
        memoryBytes += OVERHEAD + key.length;
    }

    /** Keeps the array. */
    void addPosting(byte[] subject, long sequence) {
        ByteBuffer name = ByteBuffer.wrap(subject);
        Postings postings = open.get(name);
        if (postings == null || postings.value.length() >= POSTINGS_BYTES) {
            postings = new Postings();
            memoryBytes += open.put(name, postings) == null ? OVERHEAD : 0;
            put(Keys.withSequence(Keys.subjectPrefix(subject), sequence), postings.value);
        } else {
            postings.value.putVarint(sequence - postings.last);
            memoryBytes += 3;
        }
        postings.last = sequence;
    }

    Entries from(byte[] key) {
        Iterator<Map.Entry<byte[], ByteWriter>> rest =
                entries.tailMap(key).entrySet().iterator();
        return new Entries() {
            private Map.@Nullable Entry<byte[], ByteWriter> entry;

            @Override
            public boolean next() {
                entry = rest.hasNext() ? rest.next() : null;
                return entry != null;
            }

            @Override
            public byte[] key() {
                return Objects.requireNonNull(entry).getKey();
            }

            @Override
            public Bytes value() {
                return Objects.requireNonNull(entry).getValue().view();
            }
        };
    }
}

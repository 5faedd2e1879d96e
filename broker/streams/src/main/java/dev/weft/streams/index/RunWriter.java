package dev.weft.streams.index;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.StreamFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/** Writes a {@link Run} from entries in order, a step at a time, and leaves out those that are no longer needed. */
final class RunWriter {
    private static final int BITS_PER_KEY = 10;
    private static final int WRITE_BYTES = 64 * 1024;

    final Path path;

    private final StreamFiles files;
    private final long number;
    private final Entries source;
    private final StreamIndex.Owner owner;
    private final byte[] bloom;
    private final List<OpenPage> levels = new ArrayList<>();
    private final ByteWriter unwritten = new ByteWriter(Page.LENGTH);
    private final LongArrayList sequences = new LongArrayList();
    private final ByteWriter packed = new ByteWriter(256);
    private int pages;
    private long entries;
    private long postings;
    private long ids;
    private long newestIdMs;
    private long timers;

    private static final class OpenPage {
        final ByteWriter bytes = new ByteWriter(Page.LENGTH).putLong(0);
        byte[] firstKey = {};
        int count;
    }

    /** Beyond the filter's greatest size, it lets more lookups through. */
    RunWriter(
            StreamFiles files,
            long number,
            Entries source,
            StreamIndex.Owner owner,
            long mostEntries,
            long maxBloomBytes) {
        this.files = files;
        this.number = number;
        this.source = source;
        this.owner = owner;
        path = Run.pathOf(files, number);
        bloom = new byte
                [Page.LENGTH
                        * (int) (1
                                + Math.min(maxBloomBytes / Page.LENGTH, mostEntries * BITS_PER_KEY / Run.BLOOM_BITS))];
    }

    /** Returns whether all entries are taken. */
    boolean step(long bytes) throws IOException {
        for (long taken = 0;
                taken < bytes;
                taken += source.key().length + source.value().length()) {
            if (!source.next()) {
                return true;
            }
            take(source.key(), source.value());
        }
        return false;
    }

    /** Null if no entry was needed, and so there is no file. */
    Run.@Nullable Saved finish(long from, long until) throws IOException {
        if (entries == 0) {
            return null;
        }
        for (int level = 0; level < levels.size(); level++) {
            closePage(level, level < levels.size() - 1);
        }
        int treePages = pages;
        for (int at = 0; at < bloom.length; at += Page.LENGTH) {
            addPage(bloom, at);
        }
        write();
        return new Run.Saved(
                number, from, until, treePages, pages - treePages, entries, postings, ids, newestIdMs, timers);
    }

    private void take(byte[] key, Bytes value) throws IOException {
        long sequence = Keys.sequenceOf(key);
        if (key[0] == Keys.SUBJECT) {
            takePostings(key, value);
        } else if (key[0] == Keys.TIMER && owner.isKept(sequence)) {
            timers++;
            addEntry(key, value);
        } else if (key[0] == Keys.ID) {
            long timeMs = owner.timeOfId(sequence, ByteReader.longAt(value.array(), value.offset()));
            if (timeMs >= owner.oldestIdMs()) {
                ids++;
                newestIdMs = Math.max(newestIdMs, timeMs);
                addEntry(key, value);
            }
        }
    }

    private void takePostings(byte[] key, Bytes value) throws IOException {
        Keys.readPostings(key, value, sequences);
        packed.truncate(0);
        long first = 0;
        long last = 0;
        for (int i = 0; i < sequences.size(); i++) {
            long sequence = sequences.getLong(i);
            if (owner.isKept(sequence)) {
                if (first == 0) {
                    first = sequence;
                } else {
                    packed.putVarint(sequence - last);
                }
                last = sequence;
                postings++;
            }
        }
        if (first > 0) {
            addEntry(Keys.withSequence(Arrays.copyOf(key, key.length - Long.BYTES), first), packed.view());
        }
    }

    private void addEntry(byte[] key, Bytes value) throws IOException {
        entries++;
        long hash = Keys.hashOfPrefix(key, key.length - Long.BYTES);
        int page = Run.bloomPageOf(hash, bloom.length / Page.LENGTH) * Page.LENGTH;
        for (int probe = 0; probe < Run.BLOOM_PROBES; probe++) {
            int bit = Run.bloomBitOf(hash, probe);
            bloom[page + (bit >>> 3)] |= (byte) (1 << (bit & 7));
        }
        add(0, key, value);
    }

    private void add(int level, byte[] key, Bytes value) throws IOException {
        if (level == levels.size()) {
            levels.add(new OpenPage());
        } else if (levels.get(level).bytes.length() + Page.ENTRY_HEADER_LENGTH + key.length + value.length()
                > Page.LENGTH) {
            closePage(level, true);
        }
        OpenPage page = levels.get(level);
        page.firstKey = page.count++ == 0 ? key : page.firstKey;
        page.bytes.putShort(key.length).putShort(value.length()).put(key).put(value);
    }

    private void closePage(int level, boolean hasParent) throws IOException {
        OpenPage page = levels.set(level, new OpenPage());
        page.bytes.setInt(Page.LEVEL_AT, level | page.count << Short.SIZE);
        int placed = pages;
        addPage(page.bytes.array(), 0);
        if (hasParent) {
            add(
                    level + 1,
                    page.firstKey,
                    new ByteWriter(Integer.BYTES).putInt(placed).view());
        }
    }

    private void addPage(byte[] bytes, int offset) throws IOException {
        unwritten
                .putInt(Page.checksum(bytes, offset, pages++))
                .put(bytes, offset + Integer.BYTES, Page.LENGTH - Integer.BYTES);
        if (unwritten.length() >= WRITE_BYTES) {
            write();
        }
    }

    private void write() throws IOException {
        files.write(path, (long) pages * Page.LENGTH - unwritten.length(), unwritten.view());
        unwritten.truncate(0);
    }
}

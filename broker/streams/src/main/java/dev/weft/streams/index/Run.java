package dev.weft.streams.index;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.LruCache;
import dev.weft.streams.disk.StreamFiles;
import java.io.IOException;
import java.nio.file.Path;

/** One index file, which never changes: the {@link Page}s of a B-tree, with its leaves in order and its root last, and then a Bloom filter of the keys' prefixes. */
public final class Run {
    static final int BLOOM_BITS = (Page.LENGTH - Page.HEADER_LENGTH) * Byte.SIZE;
    static final int BLOOM_PROBES = 5;

    final Saved saved;
    final Path path;

    private final StreamFiles files;
    private final LruCache<Page.Place, Page> cache;

    /**
     * What a checkpoint keeps of it.
     *
     * @param from with {@code until}, the numbers of the messages that it is about
     * @param postings how many messages its subjects' entries name
     */
    public record Saved(
            long number,
            long from,
            long until,
            int treePages,
            int bloomPages,
            long entries,
            long postings,
            long ids,
            long newestIdMs,
            long timers) {}

    Run(Saved saved, StreamFiles files, LruCache<Page.Place, Page> cache) {
        this.saved = saved;
        this.files = files;
        this.cache = cache;
        path = pathOf(files, saved.number);
    }

    static Path pathOf(StreamFiles files, long number) {
        return files.directory.resolve(number + ".index");
    }

    static int bloomPageOf(long hash, int pages) {
        return (int) (((hash >>> Integer.SIZE) * pages) >>> Integer.SIZE);
    }

    static int bloomBitOf(long hash, int probe) {
        return Page.HEADER_LENGTH * Byte.SIZE
                + (int) (((hash & 0xFFFF) + probe * (((hash >>> Short.SIZE) & 0xFFFF) | 1)) % BLOOM_BITS);
    }

    boolean mayHave(long prefixHash) throws IOException {
        byte[] bits = page(saved.treePages + bloomPageOf(prefixHash, saved.bloomPages), true).bytes;
        for (int probe = 0; probe < BLOOM_PROBES; probe++) {
            int bit = bloomBitOf(prefixHash, probe);
            if ((bits[bit >>> 3] & (1 << (bit & 7))) == 0) {
                return false;
            }
        }
        return true;
    }

    /** Only the pages on the way to the first are cached, so that a long scan pushes out nothing. */
    Entries from(byte[] key) throws IOException {
        int found = saved.treePages - 1;
        Page leaf = page(found, true);
        for (; leaf.level() > 0; leaf = page(found, true)) {
            found = ByteReader.intAt(
                    leaf.bytes, leaf.value(Math.max(0, leaf.ceiling(key) - 1)).offset());
        }
        return new Leaves(found, leaf, leaf.ceiling(key) - 1);
    }

    /** Reads it from the disk, and throws if it is damaged. */
    void verify(int number) throws IOException {
        read(number);
    }

    private final class Leaves implements Entries {
        private int number;
        private Page page;
        private int index;
        private byte[] key = {};

        Leaves(int number, Page page, int index) {
            this.number = number;
            this.page = page;
            this.index = index;
        }

        @Override
        public boolean next() throws IOException {
            for (index++; index >= page.count() || page.level() > 0; index = 0) {
                if (++number >= saved.treePages) {
                    return false;
                }
                page = page(number, false);
            }
            key = page.key(index);
            return true;
        }

        @Override
        public byte[] key() {
            return key;
        }

        @Override
        public Bytes value() {
            return page.value(index);
        }
    }

    private Page page(int number, boolean keeps) throws IOException {
        var place = new Page.Place(this, number);
        Page page = cache.get(place);
        if (page == null) {
            page = new Page(read(number));
            if (keeps) {
                cache.put(place, page);
            }
        }
        return page;
    }

    /** The store opens its streams again after any failure, and then makes anew what has no file. */
    private byte[] read(int number) throws IOException {
        var bytes = new byte[Page.LENGTH];
        if (files.read(path, (long) number * Page.LENGTH, bytes, Page.LENGTH) < Page.LENGTH
                || ByteReader.intAt(bytes, 0) != Page.checksum(bytes, 0, number)) {
            files.deleteNow(path);
            throw new DamagedIndexException(path);
        }
        return bytes;
    }
}

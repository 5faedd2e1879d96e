package dev.weft.streams.log;

import dev.weft.protocol.stream.Block;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.disk.LruCache;
import dev.weft.streams.disk.StreamFiles;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What all of a store's readers share, so that a reader needs no memory of its own: one window onto a segment, and the segments' offsets. */
public final class ReadCache {
    private static final int FIRST_READ = 10 * 1024;
    private static final int LONGEST_READ = 256 * 1024;

    final LruCache<Segment, Offsets> offsets;

    /** Changes whenever the window does. */
    long version;

    private final int longestRead;
    private final byte[] window;
    private @Nullable Segment segment;
    private int start;
    private int end;
    private int readLength;

    public ReadCache(Limits limits) {
        offsets = new LruCache<>(limits.offsetsBytes(), Offsets::memoryBytes, each -> {});
        longestRead = Math.max(Block.MAX_LENGTH, Math.min(LONGEST_READ, limits.stepBytes()));
        window = new byte[longestRead];
    }

    /** Has the next read go to the disk. */
    public void forget() {
        segment = null;
        version++;
    }

    /** Points the view at a position, and returns whether something of a block's length is there. */
    boolean load(StreamFiles files, Segment of, int position, Block block) throws IOException {
        boolean isNear = of.equals(segment) && position >= start && position <= end;
        if (isNear && block.wrap(window, position - start).fits(end - start)) {
            return true;
        }
        readLength = isNear ? Math.min(longestRead, 2 * readLength) : FIRST_READ;
        read(files, of, position);
        if (!block.wrap(window, 0).fits(end - start) && readLength < Block.MAX_LENGTH) {
            readLength = Block.MAX_LENGTH;
            read(files, of, position);
        }
        return block.fits(end - start);
    }

    private void read(StreamFiles files, Segment of, int position) throws IOException {
        forget();
        start = position;
        end = position + files.read(of.path, position, window, Math.min(readLength, of.length - position));
        segment = of;
    }
}

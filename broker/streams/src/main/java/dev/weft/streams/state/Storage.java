package dev.weft.streams.state;

import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.disk.LruCache;
import dev.weft.streams.disk.WriteBuffer;
import dev.weft.streams.index.Page;
import dev.weft.streams.log.ReadCache;
import dev.weft.streams.loop.WallClock;
import java.nio.file.Path;
import org.agrona.CloseHelper;

/** What all streams of a store share: the disk, the clock and the caches. */
public record Storage(
        Disk disk,
        Limits limits,
        WallClock clock,
        LruCache<Path, Disk.File> openFiles,
        ReadCache reads,
        WriteBuffer writes,
        LruCache<Page.Place, Page> pages) {
    private static final int MAX_OPEN_FILES = 256;

    public static Storage of(Disk disk, Limits limits, WallClock clock) {
        return new Storage(
                disk,
                limits,
                clock,
                new LruCache<>(MAX_OPEN_FILES, file -> 1, CloseHelper::quietClose),
                new ReadCache(limits),
                new WriteBuffer(limits),
                new LruCache<>(limits.pageBytes(), Page::memoryBytes, page -> {}));
    }
}

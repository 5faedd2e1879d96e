package dev.weft.streams.log;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One file of whole messages, as {@link Block}s in rising order. It has numbers from {@code first} up to {@code end}, perhaps with holes. */
public final class Segment {
    static final String SUFFIX = ".log";

    final long number;
    final Path path;
    final long first;
    long end;
    int length;

    /** What the messages take that have not been deleted. */
    long liveBytes;

    /** Whether it has a message that somebody has asked to have removed, which should not lie on the disk for long. */
    boolean mustShrink;

    /** While blocks have been written that its footer does not know. */
    @Nullable
    Offsets unsaved;

    /** Where a block was last found to fail its checksum, or -1. */
    int damageAt = -1;

    /** Whether it has left its log. */
    boolean isGone;

    /** What a checkpoint keeps of it. */
    public record Saved(long number, long first, long end, int length, long liveBytes, boolean mustShrink) {}

    Segment(Path directory, Saved saved) {
        number = saved.number;
        path = directory.resolve(number + SUFFIX);
        first = saved.first;
        end = saved.end;
        length = saved.length;
        liveBytes = saved.liveBytes;
        mustShrink = saved.mustShrink;
    }

    Saved save() {
        return new Saved(number, first, end, length, liveBytes, mustShrink);
    }
}

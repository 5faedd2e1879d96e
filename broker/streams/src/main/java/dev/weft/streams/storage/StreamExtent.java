package dev.weft.streams.storage;

import java.nio.file.Path;

/**
 * What a stream has in one recording. A stream's positions run on through its parts, and each begins at a whole term.
 *
 * @param base the stream's position at which the recording's 0 lies
 */
record StreamExtent(long archive, long recording, long base, long end) {
    /** No frame spans two terms, so each term can be read from its start. */
    static final int TERM_LENGTH = 256 * 1024;

    static final int SEGMENT_LENGTH = 16 * 1024 * 1024;
    static final int FRAME_HEADER_LENGTH = 32;
    static final String SUFFIX = ".rec";

    StreamExtent withEnd(long position) {
        return new StreamExtent(archive, recording, base, position);
    }

    int offsetInSegment(long position) {
        return (int) ((position - base) % SEGMENT_LENGTH);
    }

    long segmentStart(long position) {
        return position - offsetInSegment(position);
    }

    Path directory(Path archives) {
        return archives.resolve(Long.toString(archive));
    }

    /** As Aeron Archive names it. */
    Path segment(Path archives, long position) {
        return directory(archives).resolve(recording + "-" + (segmentStart(position) - base) + SUFFIX);
    }
}

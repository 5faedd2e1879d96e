package dev.weft.streams.cluster;

import io.aeron.archive.checksum.Checksum;
import io.aeron.logbuffer.FrameDescriptor;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Gives the archive {@link Frames#checksum}. One thread uses it at a time. */
final class ArchiveChecksum implements Checksum {
    private final UnsafeBuffer frame = new UnsafeBuffer();
    private final @Nullable Runnable onMismatch;
    private byte[] copy = new byte[Frames.MTU];

    /** Takes what to do if a frame holds another checksum, or null where frames hold none yet. */
    ArchiveChecksum(@Nullable Runnable onMismatch) {
        this.onMismatch = onMismatch;
    }

    /** The archive names what follows a header, of a frame or of an entry in its catalog. Both are equally long. */
    @Override
    public int compute(long address, int offset, int length) {
        int whole = Frames.HEADER + length;
        if (copy.length < whole) {
            copy = new byte[whole];
        }
        frame.wrap(address + offset - Frames.HEADER, whole);
        frame.getBytes(0, copy, 0, whole);
        int checksum = Frames.checksum(copy, 0, whole);
        if (onMismatch != null && checksum != FrameDescriptor.frameSessionId(frame, 0)) {
            onMismatch.run();
        }
        return checksum;
    }
}

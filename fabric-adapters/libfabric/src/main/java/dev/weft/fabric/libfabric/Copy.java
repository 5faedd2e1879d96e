package dev.weft.fabric.libfabric;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Copies into memory that another core has read last. For a long frame, libc's {@code memcpy} does that much faster than the JVM. */
final class Copy {
    private static final int LONG_BYTES = 8 * 1024;
    private static final MemorySegment MEMCPY = C.libc("memcpy");

    private Copy() {}

    /** The ring is outside the heap. */
    static void into(UnsafeBuffer ring, int at, DirectBuffer frame, int offset, int length) {
        if (length < LONG_BYTES || frame.byteArray() != null) {
            ring.putBytes(at, frame, offset, length);
            return;
        }
        ring.boundsCheck(at, length);
        frame.boundsCheck(offset, length);
        try {
            C.call4(MEMCPY, ring.addressOffset() + at, frame.addressOffset() + offset, length, 0);
        } finally {
            Reference.reachabilityFence(frame);
        }
    }
}

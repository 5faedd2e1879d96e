package dev.weft.fabric.libfabric;

import static dev.weft.fabric.libfabric.Berth.RING_BYTES;
import static dev.weft.fabric.libfabric.Berth.WINDOW;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Gathers frames into batches in a berth's outgoing ring, and sends those. A batch takes frames until it can leave, so a link that is
 * behind sends few large ones. Its space is free when the other end has consumed it and the provider is done with it.
 */
final class Outbox {
    /** So that several reads are under way at once. */
    static final int LONGEST_READ = RING_BYTES / 4;

    private final long[] starts = new long[WINDOW];
    private final Berth berth;
    private final UnsafeBuffer ring;
    private final int longestMessage;
    private final int longestBatch;

    // Counts of batches, each no greater than the one before. They may wrap.
    private int sealed;
    private int posted;
    private int consumed;
    private int freed;

    /** Where the next batch, or the one that still takes frames, starts. It counts on past the ring's end. */
    private long start;

    private int openBytes;
    private int unreadBatches;

    Outbox(Berth berth, int longestMessage, boolean reads) {
        this.berth = berth;
        this.ring = berth.outgoing.bytes();
        this.longestMessage = longestMessage;
        longestBatch = reads ? LONGEST_READ : longestMessage;
    }

    boolean append(DirectBuffer frame, int offset, int length) {
        int bytes = Header.FRAME_PREFIX_BYTES + length;
        if (openBytes > 0 && (openBytes + bytes > longestBatch || offsetOf(start) + openBytes + bytes > RING_BYTES)) {
            seal();
        }
        if (!reserve(bytes)) {
            return false;
        }
        int at = offsetOf(start) + openBytes;
        ring.putShort(at, (short) length, LITTLE_ENDIAN);
        Copy.into(ring, at + Header.FRAME_PREFIX_BYTES, frame, offset, length);
        openBytes += bytes;
        return true;
    }

    /** Adds the last batch, unless there is no room yet. */
    boolean end() {
        if (openBytes > 0) {
            seal();
        }
        if (!reserve(0)) {
            return false;
        }
        seal();
        return true;
    }

    /** Sends what it can, with the count of batches consumed at this end, and returns how many messages that took. */
    int push(int consumedHere) {
        int before = posted;
        while (true) {
            // The last place in the window stays open, to gather what comes while the rest are taken.
            if (posted == sealed && openBytes > 0 && sealed - freed < WINDOW - 1) {
                seal();
            }
            if (posted == sealed) {
                break;
            }
            int offset = offsetOf(starts[slot(posted)]);
            boolean fetch = Header.kind(ring, offset) == Header.FETCH;
            if (!berth.send(slot(posted), offset, fetch ? Header.BYTES : Header.length(ring, offset), consumedHere)) {
                break;
            }
            unreadBatches += fetch ? 1 : 0;
            posted++;
        }
        return posted - before;
    }

    /** Returns false for a count of more batches than were sent. One that was overtaken is ignored. */
    boolean onConsumed(int count) {
        if (count - posted > 0) {
            return false;
        }
        for (; count - consumed > 0; consumed++) {
            unreadBatches -= Header.kind(ring, offsetOf(starts[slot(consumed)])) == Header.FETCH ? 1 : 0;
        }
        return true;
    }

    /** Returns whether any space came free. */
    boolean reclaim() {
        int before = freed;
        while (freed != consumed && !berth.isPending(slot(freed))) {
            freed++;
        }
        return freed != before;
    }

    /** Whether the provider has turned a batch away, or has yet to serve a read of one. */
    boolean needsProgress() {
        return isHeldUp() || unreadBatches > 0;
    }

    boolean isHeldUp() {
        return posted != sealed;
    }

    boolean hasUnsent() {
        return posted != sealed || openBytes > 0;
    }

    /** Opens a batch if none is open, and says whether it has room for so many more bytes. */
    private boolean reserve(int bytes) {
        if (freed == sealed && openBytes == 0) {
            // An empty ring starts over, where both ends still have it in their caches.
            start = 0;
        }
        long oldest = freed == sealed ? start : starts[slot(freed)];
        if (openBytes > 0) {
            return start + openBytes + bytes - oldest <= RING_BYTES;
        }
        int needed = Header.BYTES + bytes;
        long at = offsetOf(start) + needed > RING_BYTES ? start + RING_BYTES - offsetOf(start) : start;
        if (sealed - freed == WINDOW || at + needed - oldest > RING_BYTES) {
            return false;
        }
        start = at;
        openBytes = Header.BYTES;
        return true;
    }

    private void seal() {
        int kind = openBytes == Header.BYTES ? Header.END : openBytes <= longestMessage ? Header.FRAMES : Header.FETCH;
        Header.putBatch(ring, offsetOf(start), kind, sealed, openBytes);
        starts[slot(sealed++)] = start;
        start += BitUtil.align(openBytes, BitUtil.CACHE_LINE_LENGTH);
        openBytes = 0;
    }

    private static int offsetOf(long position) {
        return (int) position & (RING_BYTES - 1);
    }

    private static int slot(int batch) {
        return batch & (WINDOW - 1);
    }
}

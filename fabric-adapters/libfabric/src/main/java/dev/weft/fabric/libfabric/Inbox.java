package dev.weft.fabric.libfabric;

import static dev.weft.fabric.libfabric.Berth.RING_BYTES;
import static dev.weft.fabric.libfabric.Berth.WINDOW;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weft.fabric.Link;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Puts the other end's batches in order, reads the large ones, and hands on their frames. A message whose turn has come is used where
 * it lies. Any other waits in the berth's incoming ring.
 */
final class Inbox {
    private enum Slot {
        EMPTY,
        UNREAD,
        READING,
        READY,
        END
    }

    /** Takes the frames. */
    interface Reader {
        void onFrame(DirectBuffer buffer, int offset, int length);
    }

    private final Slot[] slots = new Slot[WINDOW];
    private final int[] offsets = new int[WINDOW];
    private final int[] lengths = new int[WINDOW];
    private final Berth berth;
    private final UnsafeBuffer ring;
    private final Reader reader;
    private final boolean reads;
    private int consumed;
    private int unread;
    private int untoldBatches;
    private int untoldBytes;
    private boolean creditWanted;
    private boolean malformed;

    Inbox(Berth berth, boolean reads, Reader reader) {
        this.berth = berth;
        this.ring = berth.incoming.bytes();
        this.reads = reads;
        this.reader = reader;
        Arrays.fill(slots, Slot.EMPTY);
    }

    void onMessage(UnsafeBuffer message, int at, int messageLength) {
        int kind = Header.kind(message, at);
        if (kind == Header.CREDIT || malformed) {
            return;
        }
        int distance = Header.distance(message, at, consumed);
        int slot = (consumed + distance) & (WINDOW - 1);
        int offset = Header.offset(message, at) + Header.BYTES;
        int length = Header.length(message, at) - Header.BYTES;
        if (distance >= WINDOW || slots[slot] != Slot.EMPTY || length < 0 || offset + length > RING_BYTES) {
            malformed = true;
            return;
        }
        offsets[slot] = offset;
        lengths[slot] = length;
        if (kind == Header.END) {
            slots[slot] = Slot.END;
        } else if (kind == Header.FETCH && reads) {
            slots[slot] = Slot.UNREAD;
            unread++;
        } else if (kind != Header.FRAMES || messageLength != Header.BYTES + length) {
            malformed = true;
        } else if (distance == 0) {
            consume(message, at + Header.BYTES, length);
        } else {
            ring.putBytes(offset, message, at + Header.BYTES, length);
            slots[slot] = Slot.READY;
        }
    }

    /** Returns how many reads it has started. */
    int startReads() {
        int before = unread;
        for (int i = 0; unread > 0 && i < WINDOW; i++) {
            int slot = (consumed + i) & (WINDOW - 1);
            if (slots[slot] == Slot.UNREAD) {
                if (!berth.read(Berth.FIRST_READ + slot, offsets[slot], lengths[slot])) {
                    break;
                }
                slots[slot] = Slot.READING;
                unread--;
            }
        }
        return before - unread;
    }

    /** Hands on the batches whose turn has come, and returns how many. */
    int drain() {
        int before = consumed;
        for (int slot = next(); !malformed && isWhole(slot); slot = next()) {
            // The sender drives its provider until it hears that a read is over.
            creditWanted |= slots[slot] == Slot.READING;
            slots[slot] = Slot.EMPTY;
            consume(ring, offsets[slot], lengths[slot]);
        }
        return consumed - before;
    }

    int consumed() {
        return consumed;
    }

    void wantCredit() {
        creditWanted = true;
    }

    /** Whether the other end should hear of {@link #consumed} even if there is nothing else to send. */
    boolean owesCredit() {
        return creditWanted || untoldBatches >= WINDOW / 4 || untoldBytes >= RING_BYTES / 4;
    }

    void onTold() {
        creditWanted = false;
        untoldBatches = 0;
        untoldBytes = 0;
    }

    boolean needsProgress() {
        return unread > 0 || owesCredit();
    }

    boolean hasEnded() {
        return slots[next()] == Slot.END;
    }

    boolean isMalformed() {
        return malformed;
    }

    private int next() {
        return consumed & (WINDOW - 1);
    }

    private boolean isWhole(int slot) {
        return slots[slot] == Slot.READY
                || (slots[slot] == Slot.READING
                        && !berth.isPending(Berth.FIRST_READ + slot)
                        && berth.failure() == null);
    }

    private void consume(UnsafeBuffer buffer, int offset, int length) {
        int end = offset + length;
        for (int at = offset; at < end; ) {
            int start = at + Header.FRAME_PREFIX_BYTES;
            int frameLength = start > end ? 0 : buffer.getShort(at, LITTLE_ENDIAN);
            if (frameLength < 1 || frameLength > Math.min(Link.MAX_FRAME_LENGTH, end - start)) {
                malformed = true;
                return;
            }
            reader.onFrame(buffer, start, frameLength);
            at = start + frameLength;
        }
        consumed++;
        untoldBatches++;
        untoldBytes += length;
    }
}

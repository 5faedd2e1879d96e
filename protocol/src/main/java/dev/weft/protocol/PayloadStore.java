package dev.weft.protocol;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes {@link LargePayload}s and uses them again, so that a stream of large messages allocates nothing. Their sizes go
 * up in steps of an eighth at most, so an array may be that much longer than its payload.
 */
public final class PayloadStore {
    private static final int STEPS_PER_DOUBLING = 8;
    private static final int SMALLEST = 8 * 1024;
    private static final int IDLE_TICKS = 20;

    private final List<ArrayDeque<LargePayload>> sparesBySize = new ArrayList<>();
    private final long maxSpareBytes;
    private long spareBytes;
    private int idleTicks;

    /**
     * Makes an empty store.
     *
     * @param maxSpareBytes how much is kept for later. A payload of over half that gets an array of its own length, which
     *     is never used again.
     */
    public PayloadStore(long maxSpareBytes) {
        this.maxSpareBytes = maxSpareBytes;
    }

    /** Call it every {@link Wire#TICK_NS}. The spares go to the collector after two seconds without a large message. */
    public void tick() {
        if (spareBytes > 0 && ++idleTicks >= IDLE_TICKS) {
            shrinkTo(0);
        }
    }

    /** The caller has paid for it, and is its first user. It has an earlier message's bytes until it is filled. */
    LargePayload obtain(int length) {
        idleTicks = 0;
        LargePayload payload = isReused(length) ? sparesFor(capacityFor(length)).pollLast() : null;
        if (payload == null) {
            payload = new LargePayload(this, isReused(length) ? capacityFor(length) : length);
        } else {
            spareBytes -= payload.bytes.length;
        }
        payload.length = length;
        payload.filled = 0;
        payload.users = 1;
        return payload;
    }

    void recycle(LargePayload payload) {
        if (isReused(payload.length)) {
            shrinkTo(maxSpareBytes - payload.bytes.length);
            spareBytes += payload.bytes.length;
            sparesFor(payload.bytes.length).addLast(payload);
        }
    }

    private boolean isReused(int length) {
        return Math.max(length, SMALLEST) <= maxSpareBytes / 2;
    }

    private void shrinkTo(long bytes) {
        for (int i = sparesBySize.size() - 1; spareBytes > bytes; i--) {
            ArrayDeque<LargePayload> spares = sparesBySize.get(i);
            while (spareBytes > bytes && !spares.isEmpty()) {
                spareBytes -= spares.removeFirst().bytes.length;
            }
        }
    }

    private ArrayDeque<LargePayload> sparesFor(int capacity) {
        int doublings = Integer.numberOfLeadingZeros(SMALLEST) - Integer.numberOfLeadingZeros(capacity);
        int index = (doublings - 1) * STEPS_PER_DOUBLING + capacity / stepAt(capacity);
        while (sparesBySize.size() <= index) {
            sparesBySize.add(new ArrayDeque<>(1));
        }
        return sparesBySize.get(index);
    }

    private static int capacityFor(int length) {
        return length <= SMALLEST ? SMALLEST : (length + stepAt(length) - 1) & -stepAt(length);
    }

    private static int stepAt(int length) {
        return Integer.highestOneBit(length) / STEPS_PER_DOUBLING;
    }
}

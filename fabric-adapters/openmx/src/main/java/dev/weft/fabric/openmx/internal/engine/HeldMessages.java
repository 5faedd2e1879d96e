package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.util.ArrayDeque;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** An endpoint's pool of buffers for messages that are early or incomplete. It grows on demand, up to a budget. */
final class HeldMessages {
    private static final long BUDGET_BYTES = 16 * 1024 * 1024;

    private final ArrayDeque<Held> freeShort = new ArrayDeque<>();
    private final ArrayDeque<Held> freeLong = new ArrayDeque<>();
    private final Sizes sizes;
    private long lentBytes;

    /** One message, as far as it has come. */
    static final class Held {
        final UnsafeBuffer bytes;
        int type;
        long match;
        int length;

        /** A bit for each fragment that has yet to arrive. */
        int missing;

        private Held(int capacity) {
            bytes = new UnsafeBuffer(new byte[capacity]);
        }
    }

    HeldMessages(Sizes sizes) {
        this.sizes = sizes;
    }

    /**
     * Lends a buffer, or returns null if the budget is spent.
     *
     * @param isNext whether its partner can make no progress without it, which overrides the budget
     */
    @Nullable
    Held take(int length, boolean isNext) {
        boolean isShort = length <= sizes.fragment();
        int capacity = isShort ? sizes.fragment() : sizes.longestMedium();
        if (!isNext && lentBytes + capacity > BUDGET_BYTES) {
            return null;
        }
        lentBytes += capacity;
        Held held = (isShort ? freeShort : freeLong).pollLast();
        if (held == null) {
            held = new Held(capacity);
        }
        held.length = length;
        return held;
    }

    void giveBack(Held held) {
        lentBytes -= held.bytes.capacity();
        (held.length <= sizes.fragment() ? freeShort : freeLong).addLast(held);
    }
}

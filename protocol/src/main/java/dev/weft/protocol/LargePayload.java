package dev.weft.protocol;

import org.jspecify.annotations.Nullable;

/** The bytes of a message that came in chunks. They go back to their store when the last user lets go. */
public final class LargePayload {
    final byte[] bytes;
    int length;

    /** How much of it has arrived. */
    int filled;

    private final @Nullable PayloadStore store;

    /** While it has any, a pool pays for it. */
    int users;

    LargePayload(PayloadStore store, int capacity) {
        this.store = store;
        bytes = new byte[capacity];
    }

    /** One that belongs to no store. */
    LargePayload(byte[] bytes) {
        store = null;
        this.bytes = bytes;
        length = bytes.length;
        filled = length;
    }

    public int length() {
        return length;
    }

    /** Keeps it until {@link #letGo}. All who do so name the same pool, which pays once. */
    public void keep(MemoryPool pool) {
        if (users++ == 0) {
            pool.take(length);
        }
    }

    public void letGo(MemoryPool pool) {
        if (--users == 0) {
            pool.give(length);
            if (store != null) {
                store.recycle(this);
            }
        }
    }
}

package dev.weft.protocol;

import org.jspecify.annotations.Nullable;

/** The bytes of a message that came in chunks. They go back to their store when the last user releases them. */
public final class LargePayload {
    final byte[] bytes;
    int length;

    private final @Nullable PayloadStore store;
    private int references;

    LargePayload(PayloadStore store, int capacity) {
        this.store = store;
        bytes = new byte[capacity];
    }

    /** One that belongs to no store. */
    LargePayload(byte[] bytes) {
        store = null;
        this.bytes = bytes;
        length = bytes.length;
    }

    public int length() {
        return length;
    }

    public void retain() {
        references++;
    }

    public void release() {
        if (--references == 0 && store != null) {
            store.recycle(this);
        }
    }
}

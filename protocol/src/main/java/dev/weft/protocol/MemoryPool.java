package dev.weft.protocol;

import org.jspecify.annotations.Nullable;

/** A share of a memory budget. It only counts: the memory itself is taken from the heap when it is needed. */
public final class MemoryPool {
    private final @Nullable MemoryPool whole;
    private long limit;
    private long used;
    private boolean refused;

    public MemoryPool(long limit) {
        this(null, limit);
    }

    private MemoryPool(@Nullable MemoryPool whole, long limit) {
        this.whole = whole;
        this.limit = limit;
    }

    /** One that takes from this, and has a limit of its own too. */
    public MemoryPool part(long ownLimit) {
        return new MemoryPool(this, ownLimit);
    }

    public long limit() {
        return limit;
    }

    /** Takes so much from the limit, for another use, or with a negative number gives it back. */
    public void cede(long bytes) {
        limit -= bytes;
    }

    public long used() {
        return used;
    }

    /** Takes the bytes if they are free. An empty pool refuses nothing, since waiting could not help. */
    public boolean tryTake(long bytes) {
        if ((used > 0 && used + bytes > limit) || (whole != null && !whole.tryTake(bytes))) {
            refused = true;
            return false;
        }
        used += bytes;
        return true;
    }

    /** Takes bytes that were set aside a moment ago, as an allowance or for a large message. */
    public void take(long bytes) {
        used += bytes;
        if (whole != null) {
            whole.take(bytes);
        }
    }

    /** Whether anyone was refused since the last call. */
    public boolean pollRefused() {
        boolean was = refused;
        refused = false;
        return was;
    }

    public void give(long bytes) {
        take(-bytes);
        assert used >= 0 : "more memory was given back than was taken";
    }
}

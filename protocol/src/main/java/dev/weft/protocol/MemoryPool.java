package dev.weft.protocol;

/** A share of a memory budget. It only counts: the memory itself is taken from the heap when it is needed. */
public final class MemoryPool {
    private long limit;
    private long used;
    private boolean refused;

    public MemoryPool(long limit) {
        this.limit = limit;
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
        if (used > 0 && used + bytes > limit) {
            refused = true;
            return false;
        }
        used += bytes;
        return true;
    }

    /** Takes bytes that were set aside a moment ago, as an allowance or for a large message. */
    public void take(long bytes) {
        used += bytes;
    }

    /** Whether anyone was refused since the last call. */
    public boolean pollRefused() {
        boolean was = refused;
        refused = false;
        return was;
    }

    public void give(long bytes) {
        used -= bytes;
        assert used >= 0 : "more memory was given back than was taken";
    }
}

package dev.weft.protocol;

/**
 * How many bytes a sender may have under way to one receiver: a session's allowance, or a subscription's credit. It doubles when the receiver
 * takes all of it within a tick, and halves when the receiver has little use for it. What it has beyond its first size comes from a pool, so
 * memory goes to the quick, and any number of slow or idle receivers keep little.
 */
public final class Window {
    private static final int TICKS_TO_SHRINK = 10;

    private final Growth growth;
    private final int firstSize;
    private volatile int size;
    private long taken;
    private long sinceNs;

    /** How large windows may get, and what they may gain in all. */
    public record Growth(int maxSize, MemoryPool pool) {
        public static Growth none() {
            return new Growth(0, new MemoryPool(0));
        }
    }

    public Window(int firstSize, Growth growth, long nowNs) {
        this.firstSize = firstSize;
        this.growth = growth;
        size = firstSize;
        sinceNs = nowNs;
    }

    /** Any thread may ask. */
    public int size() {
        return size;
    }

    /**
     * Returns by how much the size has changed.
     *
     * @param isBehind whether more waits for the receiver. To shrink then would stop the sender until that is taken
     */
    public int onTaken(long bytes, boolean isBehind, long nowNs) {
        int before = size;
        long elapsedNs = nowNs - sinceNs;
        taken += bytes;
        boolean isQuick = taken >= before && elapsedNs <= Wire.TICK_NS * (taken / before);
        if (isQuick) {
            long spare = growth.pool.limit() - growth.pool.used();
            resize((int) Math.max(before, Math.min(growth.maxSize, before + Math.min(before, spare))));
        } else if (elapsedNs > TICKS_TO_SHRINK * Wire.TICK_NS && taken < before / 2 && !isBehind) {
            resize(Math.max(firstSize, before / 2));
        }
        if (taken >= before || elapsedNs > TICKS_TO_SHRINK * Wire.TICK_NS) {
            taken = 0;
            sinceNs = nowNs;
        }
        return size - before;
    }

    /** Gives the pool back what it has gained. */
    public void close() {
        resize(firstSize);
    }

    private void resize(int newSize) {
        growth.pool.take(newSize - size);
        size = newSize;
    }
}

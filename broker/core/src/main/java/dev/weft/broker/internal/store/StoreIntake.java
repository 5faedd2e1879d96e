package dev.weft.broker.internal.store;

import dev.weft.protocol.stream.Slice;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Bounds the requests and captured messages that the store has been given and has not dealt with. */
final class StoreIntake {
    /** What keeping one costs, besides its bytes. */
    private static final int OVERHEAD = 256;

    private final long limit;
    private final Set<Runnable> starved = new LinkedHashSet<>();
    private long used;

    StoreIntake(long limit) {
        this.limit = limit;
    }

    static long costOf(Slice message) {
        return message.length() + (long) OVERHEAD;
    }

    /** If there is none, it acts when there is again, and at each tick until then. */
    boolean hasRoom(Runnable orElse) {
        if (used >= limit) {
            starved.add(orElse);
        }
        return used < limit;
    }

    void take(long cost) {
        used += cost;
    }

    void give(long cost) {
        used -= cost;
        if (used < limit) {
            tick();
        }
    }

    void tick() {
        if (!starved.isEmpty()) {
            List<Runnable> woken = List.copyOf(starved);
            starved.clear();
            woken.forEach(Runnable::run);
        }
    }
}

package dev.weft.client.stream;

import dev.weft.fabric.Internal;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts the deliveries that a consumer is handing to its subscriber, which still get there after a cancel. A subscriber that must wait for
 * those puts one into its Reactor context, under this class.
 */
@Internal
public final class Handovers {
    private final AtomicInteger count = new AtomicInteger();

    /** Makes one with none under way. */
    public Handovers() {}

    /** One has been taken, and can no longer be given back. */
    public void begin() {
        count.incrementAndGet();
    }

    /** The subscriber has returned. */
    public void end() {
        count.decrementAndGet();
    }

    /** Whether none is under way. */
    public boolean areOver() {
        return count.get() == 0;
    }
}

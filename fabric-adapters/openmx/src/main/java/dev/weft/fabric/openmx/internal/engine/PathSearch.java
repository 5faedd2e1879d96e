package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weft.fabric.openmx.internal.wire.Sizes;

/**
 * Finds the longest fragment that reaches a Weft partner, by probes that it echoes. Data uses only what has been echoed,
 * so a switch with a lower MTU than its hosts costs speed and nothing else.
 */
final class PathSearch {
    /** For MTUs of 4,144, 1,500 and 1,280, and one that always passes and so shows that the partner answers. */
    private static final int[] SHORTER = {4096, 1452, 1232, Sizes.SMALLEST.fragment()};

    private static final long FIRST_INTERVAL_NS = MILLISECONDS.toNanos(2);
    private static final long MAX_INTERVAL_NS = MILLISECONDS.toNanos(100);
    private static final long SETTLED_INTERVAL_NS = SECONDS.toNanos(5);
    private static final int ROUNDS_TO_SETTLE = 16;

    private final Partner partner;
    private final FrameWriter writer;
    private int proven = Sizes.SMALLEST.fragment();
    private long intervalNs;
    private long dueNs;
    private boolean echoed;
    private int answeredRounds;

    PathSearch(Partner partner, FrameWriter writer) {
        this.partner = partner;
        this.writer = writer;
    }

    int proven() {
        return proven;
    }

    void onEcho(int fragmentLength) {
        echoed = true;
        proven = Math.clamp(fragmentLength, proven, partner.sizes().fragment());
    }

    long idleLimitNs(long nowNs) {
        if (proven == partner.sizes().fragment()) {
            return Long.MAX_VALUE;
        }
        return intervalNs == 0 ? 0 : Math.max(0, dueNs - nowNs);
    }

    int onTime(long nowNs) {
        if (idleLimitNs(nowNs) > 0) {
            return 0;
        }
        int agreed = partner.sizes().fragment();
        writer.sendProbe(agreed, false);
        boolean settled = answeredRounds == ROUNDS_TO_SETTLE;
        for (int length : SHORTER) {
            if (intervalNs > 0
                    && length < agreed
                    && (length > proven || (!settled && length == Sizes.SMALLEST.fragment()))) {
                writer.sendProbe(length, false);
            }
        }
        intervalNs = settled ? SETTLED_INTERVAL_NS : Math.clamp(2 * intervalNs, FIRST_INTERVAL_NS, MAX_INTERVAL_NS);
        dueNs = nowNs + intervalNs;
        if (echoed && !settled && ++answeredRounds == ROUNDS_TO_SETTLE) {
            partner.handler().onNarrowPath();
        }
        echoed = false;
        return 1;
    }
}

package dev.weft.broker.report;

import dev.weft.fabric.Internal;

/**
 * A client's subscription.
 *
 * @param id unique within its client
 * @param group empty if it has none
 * @param kind {@code hold}, {@code drop-oldest}, {@code latest}, {@code fail}, {@code group} or {@code responder}
 * @param queuedBytes what waits in the broker for it; for a member, what waits for its whole group
 * @param holding whether publishers are held for it, or for its group
 * @param stalledMs how long it has held them without progress
 */
@Internal
public record SubscriptionReport(
        String clientId,
        String client,
        int id,
        String pattern,
        String group,
        String kind,
        long delivered,
        long queuedBytes,
        boolean holding,
        long stalledMs) {
    /** A subscriber that keeps up has a burst waiting now and then, but seldom this much. */
    private static final long SLOW_BYTES = 64 * 1024;

    public boolean slow() {
        return holding || queuedBytes >= SLOW_BYTES;
    }
}

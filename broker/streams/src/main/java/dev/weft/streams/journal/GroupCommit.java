package dev.weft.streams.journal;

import java.util.concurrent.TimeUnit;

/**
 * Has publishers share a sync. Those who wait for their answers before they send more would otherwise fall into two groups, which take turns
 * at the disk. So the next sync waits for as many messages as the last has answered, for at most as long as that took.
 */
final class GroupCommit {
    private static final long LONGEST_WAIT_NS = TimeUnit.MILLISECONDS.toNanos(1);

    private long expected;
    private long untilNs;
    private long syncedInCycle;

    void onSynced(long messages, long beganNs, long nowNs, long cycle) {
        expected = messages;
        untilNs = nowNs + Math.min(LONGEST_WAIT_NS, nowNs - beganNs);
        syncedInCycle = cycle;
    }

    /** For an entry that has so many messages. Those that the cycle after the sync has found came during it, and are not the expected ones. */
    long lingerNs(long messages, long nowNs, long cycle) {
        expected += cycle == syncedInCycle + 1 ? messages : 0;
        return messages == 0 || messages >= expected ? 0 : untilNs - nowNs;
    }
}

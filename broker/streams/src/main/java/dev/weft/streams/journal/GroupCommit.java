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
    private long syncedInCycle = Long.MIN_VALUE;

    /** For a sync during which the store has stood still. */
    void onSynced(long messages, long beganNs, long nowNs, long cycle) {
        expect(messages, beganNs, nowNs);
        syncedInCycle = cycle;
    }

    /** The messages are those that a commit has answered, and those that have come during it. */
    void expect(long messages, long beganNs, long nowNs) {
        expected = messages;
        untilNs = nowNs + Math.min(LONGEST_WAIT_NS, nowNs - beganNs);
    }

    /** For an entry that has so many messages. Those that the cycle after the sync has found came during it, and are not the expected ones. */
    long lingerNs(long messages, long nowNs, long cycle) {
        expected += cycle == syncedInCycle + 1 ? messages : 0;
        return messages == 0 || messages >= expected ? 0 : untilNs - nowNs;
    }
}

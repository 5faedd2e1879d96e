package dev.weft.streams.cluster;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells when a member should be getting somewhere and is not. A restart is the cure for each such case. */
final class Watchdog {
    private static final long BEHIND_LEADER_NS = TimeUnit.SECONDS.toNanos(6);
    private static final long WITHOUT_LEADER_NS = TimeUnit.SECONDS.toNanos(15);

    private long progress = -1;
    private long sinceNs;

    /** Gives the reason to restart, or null. */
    @Nullable
    String check(Report own, long replayed, String unfitness, Roster roster, long nowNs) {
        Report lead = roster.leaderReport();
        boolean majorityUp = roster.count(Report::hasLog) + 1 >= roster.majority();
        long limitNs = BEHIND_LEADER_NS;
        String complaint = null;
        if (own.state() == Report.State.LEADER) {
            if (roster.count(report -> report.term() == own.term() && !report.backs(own.term())) > 0) {
                return "A follower has voted in a later term, so there must be a new election.";
            }
            if (!unfitness.isEmpty() && roster.hasFitMajority()) {
                return "It hands the lead over. " + unfitness;
            }
            complaint = majorityUp ? null : "It leads, but no majority reports to it.";
        } else if (lead != null && (own.term() != lead.term() || own.synced() < lead.synced())) {
            complaint = "It made no progress in following the leader. Check its links with weft peers.";
        } else if (own.state() == Report.State.ELECTING && majorityUp) {
            complaint = "A majority is up, but elects no leader. Check their links with weft peers.";
            limitNs = WITHOUT_LEADER_NS;
        }
        long made = own.synced() + replayed;
        if (complaint == null || made != progress) {
            progress = made;
            sinceNs = nowNs;
        }
        return nowNs - sinceNs > limitNs ? complaint : null;
    }
}

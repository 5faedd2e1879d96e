package dev.weft.streams.cluster;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The latest report of each other member, and what follows from them. It does no I/O. */
final class Roster {
    static final int NOBODY = -1;

    private static final long FRESH_NS = TimeUnit.MILLISECONDS.toNanos(1500);
    private static final long RECENT_NS = TimeUnit.SECONDS.toNanos(5);

    private final int self;
    private final @Nullable Report[] reports;
    private final long[] heardNs;
    private long nowNs;

    Roster(int size, int self) {
        this.self = self;
        reports = new Report[size];
        heardNs = new long[size];
    }

    void setTime(long nowNs) {
        this.nowNs = nowNs;
    }

    void onReport(int member, Report report) {
        reports[member] = report;
        heardNs[member] = nowNs;
    }

    /** Drops what was heard before this member lost its log. */
    void forget() {
        Arrays.fill(reports, null);
    }

    /** Null for this member, and for one that does not answer. */
    @Nullable
    Report of(int member) {
        return nowNs - heardNs[member] < FRESH_NS ? reports[member] : null;
    }

    int majority() {
        return reports.length / 2 + 1;
    }

    /** Counts among the other members that answer. */
    int count(Predicate<Report> test) {
        int count = 0;
        for (int member = 0; member < reports.length; member++) {
            Report report = of(member);
            count += report != null && test.test(report) ? 1 : 0;
        }
        return count;
    }

    /** The other member that leads in the highest term. */
    int leader() {
        return best(report -> report.state() == Report.State.LEADER, Comparator.comparingLong(Report::term));
    }

    @Nullable
    Report leaderReport() {
        int leader = leader();
        return leader == NOBODY ? null : of(leader);
    }

    boolean backs(int member, long term) {
        Report report = of(member);
        return report != null && report.backs(term);
    }

    /** Whether the others make a majority that is well enough to go on without this member. */
    boolean hasFitMajority() {
        return count(Report::fit) >= majority();
    }

    /** The other member with the longest log among those that pass. */
    int longest(Predicate<Report> test) {
        return best(test.and(Report::hasLog), Comparator.comparingLong(Report::synced));
    }

    /**
     * A leader that a majority backs without this member. Such a majority shares a member with any that this one was
     * part of, so the leader's log has all that was committed with this one's help.
     */
    int provenLeader() {
        Report lead = leaderReport();
        return lead != null && count(report -> report.backs(lead.term())) >= majority() ? leader() : NOBODY;
    }

    /** Every other member must say so: one that is silent may hold the only copy of a log. */
    boolean isNewCluster() {
        return count(Report::isNew) == reports.length - 1;
    }

    /** How far the log of this member, which leads, is on a majority's disks. */
    long syncedByMajority(long term, long ownSynced) {
        long[] positions = new long[reports.length];
        for (int member = 0; member < reports.length; member++) {
            Report report = reports[member];
            positions[member] = report != null && report.backs(term) ? report.synced() : 0;
        }
        positions[self] = ownSynced;
        Arrays.sort(positions);
        return positions[reports.length - majority()];
    }

    /** The least position from which a member that is up, or was a moment ago, may yet ask for the log. */
    long neededFrom() {
        long least = Long.MAX_VALUE;
        for (int member = 0; member < reports.length; member++) {
            Report report = reports[member];
            if (report != null && (report.hasLog() || !report.full()) && nowNs - heardNs[member] < RECENT_NS) {
                least = Math.min(least, report.synced());
            }
        }
        return least;
    }

    /** The members whose disks are full, if those that answer make a majority only with their help. */
    List<Integer> fullAndNeeded(boolean ownIsFull) {
        List<Integer> full = new ArrayList<>();
        for (int member = 0; member < reports.length; member++) {
            Report report = of(member);
            if (member == self ? ownIsFull : report != null && report.full()) {
                full.add(member);
            }
        }
        int answering = 1 + count(report -> true);
        return answering >= majority() && answering - full.size() < majority() ? full : List.of();
    }

    List<Long> lags(long position) {
        List<Long> lags = new ArrayList<>();
        for (int member = 0; member < reports.length; member++) {
            Report report = of(member);
            boolean answers = report != null && report.state() != Report.State.FAILED;
            long lag = report != null && answers ? Math.max(0, position - report.synced()) : -1;
            lags.add(member == self ? 0 : lag);
        }
        return List.copyOf(lags);
    }

    private int best(Predicate<Report> test, Comparator<Report> order) {
        int best = NOBODY;
        Report bestReport = null;
        for (int member = 0; member < reports.length; member++) {
            Report report = of(member);
            if (report != null && test.test(report) && (bestReport == null || order.compare(report, bestReport) > 0)) {
                best = member;
                bestReport = report;
            }
        }
        return best;
    }
}

package dev.weft.streams.cluster;

import java.util.concurrent.TimeUnit;

/** Tells whether a member's disk and replica are good enough for it to lead. Only the member's thread uses it. */
final class Fitness {
    private static final long STALL_NS = TimeUnit.SECONDS.toNanos(3);

    private final Replica replica;
    private final FreeSpace space;
    private long synced;
    private long sinceNs = System.nanoTime();
    private String trouble = "";
    private boolean isWhole;

    Fitness(Replica replica, FreeSpace space) {
        this.replica = replica;
        this.space = space;
    }

    void measure(Report own, Roster roster, long nowNs) {
        space.measure();
        Report lead = roster.leaderReport();
        long owed = own.state() == Report.State.FOLLOWER && lead != null ? lead.committed() : own.appended();
        if (own.synced() != synced || own.synced() >= owed) {
            synced = own.synced();
            sinceNs = nowNs;
        }
        Replica.Health health = replica.health();
        isWhole = own.term() >= 0 && health.isWhole();
        if (space.isShort()) {
            trouble = "Its disk is nearly full. Free some space or enlarge the volume.";
        } else if (nowNs - sinceNs > STALL_NS) {
            trouble = "Its disk has synced nothing for 3 s. Check the disk and the load.";
        } else {
            trouble = health.trouble();
        }
    }

    /** Empty if it is fit. */
    String trouble() {
        return trouble;
    }

    boolean isWhole() {
        return isWhole;
    }
}

package dev.weft.streams.cluster;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Decides whether a member needs a new log, and from whom it may safely take it, and fetches it. */
final class LogRecovery {
    /** A seed, and the term up to which the member must not vote with it. */
    record Result(Seed seed, long votedTerm) {}

    private final ClusterSettings settings;
    private final Roster roster;
    private final Mailbox mailbox;
    private @Nullable SeedFetch fetch;

    LogRecovery(ClusterSettings settings, Roster roster, Mailbox mailbox) {
        this.settings = settings;
        this.roster = roster;
        this.mailbox = mailbox;
    }

    /** The member that it is fetching from, or null. */
    @Nullable
    String donor() {
        return fetch == null ? null : settings.members().get(fetch.donor());
    }

    void cancel() {
        fetch = null;
    }

    void onPiece(ByteBuffer body, long nowNs) {
        if (fetch != null) {
            fetch.onPiece(body, nowNs);
        }
    }

    /** For a member that has no log, and so does not know what it has promised. */
    @Nullable
    Result withoutLog(boolean blank, boolean acceptLoss, long nowNs) throws IOException {
        if (blank && roster.isNewCluster()) {
            return new Result(Seed.FIRST, 0);
        }
        if (fetch == null) {
            int leader = roster.provenLeader();
            int donor = leader == Roster.NOBODY && acceptLoss ? roster.longest(report -> true) : leader;
            Report report = donor == Roster.NOBODY ? null : roster.of(donor);
            if (report != null) {
                fetch = new SeedFetch(donor, donor == leader ? report.term() : SeedFetch.ANY_TERM, nowNs);
            }
        }
        Report donor = fetch == null ? null : roster.of(fetch.donor());
        Seed seed = poll(nowNs);
        return seed == null || donor == null ? null : new Result(seed, donor.votedTerm());
    }

    /** For a member whose log may end before the others' start. A snapshot past its end has all that it promised. */
    @Nullable
    Result withLog(Report own, long nowNs) throws IOException {
        if (own.state() != Report.State.ELECTING) {
            cancel();
            return null;
        }
        if (fetch == null) {
            boolean led = roster.leader() != Roster.NOBODY;
            int donor = roster.longest(
                    report -> report.start() > own.synced() && (!led || report.state() == Report.State.LEADER));
            fetch = donor == Roster.NOBODY ? null : new SeedFetch(donor, SeedFetch.ANY_TERM, nowNs);
        }
        Seed seed = poll(nowNs);
        return seed == null || seed.snapshot().position() <= own.synced() ? null : new Result(seed, own.votedTerm());
    }

    private @Nullable Seed poll(long nowNs) throws IOException {
        Seed seed = null;
        if (fetch != null && fetch.isHopeless(roster, nowNs)) {
            cancel();
        } else if (fetch != null) {
            seed = fetch.poll(mailbox, nowNs);
        }
        if (seed != null) {
            cancel();
        }
        return seed;
    }
}

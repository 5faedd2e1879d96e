package dev.weft.streams.cluster;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts a member's state into words, for {@link ReplicatedLog#status} and the broker's log. */
final class StatusReporter {
    private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final ClusterSettings settings;
    private final Roster roster;
    private final Transport transport;
    private final Lineups lineups;
    private final Path acceptLoss;
    private volatile ReplicatedLog.Status status = leaderless("electing", "Starting.");
    private Report.State state = Report.State.FAILED;
    private @Nullable String donor;
    private String fault = "";
    private long updatedNs = System.nanoTime();

    StatusReporter(ClusterSettings settings, Roster roster, Transport transport, Lineups lineups, Path acceptLoss) {
        this.lineups = lineups;
        this.settings = settings;
        this.roster = roster;
        this.transport = transport;
        this.acceptLoss = acceptLoss;
    }

    /** Safe from any thread. A leader counts as one only while its replica knows that it is. */
    ReplicatedLog.Status status(boolean serving) {
        ReplicatedLog.Status latest = status;
        return latest.role().equals("leader") && !serving
                ? leaderless("electing", "It was elected, and is not serving yet.")
                : latest;
    }

    /** Logs a fault once, however often it repeats before the member is well again. */
    void onFault(Throwable e) {
        String cause = Faults.describe(e);
        String text = e instanceof DamageException ? cause + ". It refills from the other storage brokers." : cause;
        if (!text.equals(fault)) {
            Faults.LOG.log(System.Logger.Level.WARNING, "The replicated log restarts: " + text);
        }
        Faults.LOG.log(System.Logger.Level.DEBUG, "The cause", e);
        fault = text;
        state = Report.State.FAILED;
        status = leaderless("failed", text);
    }

    void update(Report own, @Nullable String newDonor, long nowNs) {
        if (newDonor != null && !newDonor.equals(donor)) {
            Faults.LOG.log(System.Logger.Level.INFO, "The replicated log refills from " + newDonor);
        } else if (own.state() == state && nowNs - updatedNs < INTERVAL_NS) {
            return;
        }
        state = own.state();
        donor = newDonor;
        updatedNs = nowNs;
        fault = own.term() >= 0 ? "" : fault;
        String notes = (silent()
                        + transport.trouble(nowNs)
                        + lineups.trouble()
                        + (fault.isEmpty() ? "" : " It restarted because: " + fault))
                .strip();
        status = switch (state) {
            case LEADER -> new ReplicatedLog.Status("leader", notes, roster.lags(own.synced()));
            case FOLLOWER -> new ReplicatedLog.Status("follower", notes, List.of());
            default ->
                new ReplicatedLog.Status(
                        donor == null && own.hasLog() ? "electing" : "refilling",
                        (waitingFor(own) + " " + notes).strip(),
                        List.of());
        };
    }

    private String waitingFor(Report own) {
        if (donor != null) {
            return "Fetching a snapshot from " + donor + ".";
        }
        if (own.hasLog()) {
            return roster.leader() != Roster.NOBODY
                    ? "Catching up with the leader."
                    : "A leader needs " + roster.majority() + " storage brokers that have their logs.";
        }
        if (state == Report.State.BLANK && roster.count(report -> !report.isNew()) == 0) {
            return "It has no log. A new cluster forms once all its storage brokers are up.";
        }
        return "It has no log, and waits for " + roster.majority() + " others to elect a leader. If their logs are"
                + " gone for good, create " + acceptLoss + " to go on with what is left.";
    }

    private String silent() {
        String names = IntStream.range(0, settings.members().size())
                .filter(member -> member != settings.self() && roster.of(member) == null)
                .mapToObj(settings.members()::get)
                .collect(Collectors.joining(", "));
        return names.isEmpty() ? "" : "No answer from " + names + ".";
    }

    static ReplicatedLog.Status leaderless(String role, String detail) {
        return new ReplicatedLog.Status(role, detail, List.of());
    }
}

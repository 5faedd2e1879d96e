package dev.weft.streams.cluster;

import dev.weft.protocol.store.StorePort;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/** A member's duty cycle in one {@link Lineup}. It runs a {@link ConsensusNode} while it has a log, gets one when not, and starts again after faults. */
final class MemberAgent {
    private static final long REPORT_NS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long FLUSH_NS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MIN_BACKOFF_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MAX_BACKOFF_NS = TimeUnit.SECONDS.toNanos(5);
    private static final long HEALTHY_NS = TimeUnit.SECONDS.toNanos(10);
    private static final long STAND_BACK_NS = TimeUnit.SECONDS.toNanos(10);

    private final ClusterSettings settings;
    private final Replica replica;
    private final LogDirectory directory;
    private final Lineups lineups;
    private final Doorbell doorbell;
    private final BooleanSupplier isOver;
    private final Fitness fitness;
    private final Transport transport;
    private final Mailbox mailbox;
    private final Roster roster;
    private final FreeSpace space;
    private final LogRecovery refill;
    private final StatusReporter reporter;
    private volatile @Nullable ConsensusNode node;
    private volatile boolean mustReplay;
    private volatile List<Integer> fullAndNeeded = List.of();
    private Report own = Report.of(Report.State.FAILED, false);
    private long nowNs = System.nanoTime();
    private long reportedNs = nowNs - REPORT_NS;
    private long movedNs = nowNs;
    private long flushedNs = nowNs;

    MemberAgent(
            ClusterSettings settings,
            StorePort port,
            Replica replica,
            LogDirectory directory,
            Lineups lineups,
            Doorbell doorbell,
            BooleanSupplier isOver) {
        this.lineups = lineups;
        this.doorbell = doorbell;
        this.isOver = isOver;
        this.settings = settings;
        this.replica = replica;
        this.directory = directory;
        roster = new Roster(settings.members().size(), settings.self());
        space = new FreeSpace(settings.directory());
        fitness = new Fitness(replica, space);
        transport = new Transport(settings, lineups.current().id(), port, doorbell);
        mailbox = new Mailbox(transport);
        refill = new LogRecovery(settings, roster, mailbox);
        reporter = new StatusReporter(settings, roster, transport, lineups, directory.acceptLoss());
    }

    /** Safe from any thread, like the next three. */
    void offer(byte[] command) {
        ConsensusNode running = node;
        if (running != null) {
            running.offer(command);
            doorbell.ring();
        }
    }

    ReplicatedLog.Status status() {
        ConsensusNode running = node;
        return reporter.status(running != null && running.isServing());
    }

    void replay() {
        mustReplay = true;
        doorbell.ring();
    }

    List<String> fullDisks() {
        return fullAndNeeded.stream().map(settings.members()::get).toList();
    }

    void run() {
        long backoffNs = 0;
        boolean standsBack = false;
        while (!isOver.getAsBoolean()) {
            long startedNs = System.nanoTime() + backoffNs;
            try {
                pause(startedNs, standsBack);
                serve();
                backoffNs = 0;
                standsBack = mustReplay && own.state() == Report.State.LEADER;
            } catch (Throwable e) { // Aeron throws checked exceptions that it does not declare.
                reporter.onFault(e);
                boolean wasHealthy = System.nanoTime() - startedNs > HEALTHY_NS;
                backoffNs = wasHealthy ? MIN_BACKOFF_NS : Math.min(MAX_BACKOFF_NS, 2 * backoffNs + MIN_BACKOFF_NS);
                standsBack = true;
            }
        }
        transport.close();
    }

    /** A member that has failed often has the longest log, and would win again. So it lets the others elect first, if they can. */
    private void pause(long untilNs, boolean standsBack) {
        while (!isOver.getAsBoolean()) {
            receive();
            boolean othersElect = standsBack && roster.leader() == Roster.NOBODY && roster.hasFitMajority();
            if (nowNs - untilNs >= (othersElect ? STAND_BACK_NS : 0)) {
                return;
            }
            tell(Report.of(Report.State.FAILED, space.isFull()));
            transport.flush();
            doorbell.sleep(MIN_BACKOFF_NS);
        }
    }

    /** Returns when it is over, or the member is to start again. */
    private void serve() throws IOException {
        refill.cancel();
        if (isOver.getAsBoolean()) {
            return;
        }
        space.requireEnoughToStart();
        lineups.save();
        LogRecovery.Result result;
        try {
            result = directory.hasLog() ? runNode() : awaitSeed();
        } catch (DamageException e) {
            directory.discard();
            throw e;
        }
        if (result != null) {
            directory.plant(result.seed(), result.votedTerm(), this::launch);
        }
    }

    private LogRecovery.@Nullable Result awaitSeed() throws IOException {
        boolean blank = !directory.hadLog();
        roster.forget();
        LogRecovery.Result result = null;
        while (!isOver.getAsBoolean() && result == null) {
            doorbell.sleep(MIN_BACKOFF_NS / 2);
            receive();
            tell(Report.of(blank ? Report.State.BLANK : Report.State.LOST, space.isFull()));
            result = refill.withoutLog(blank, Files.exists(directory.acceptLoss()), nowNs);
            transport.flush();
            reporter.update(own, refill.donor(), nowNs);
        }
        return result;
    }

    private LogRecovery.@Nullable Result runNode() throws IOException {
        var watchdog = new Watchdog();
        mustReplay = false;
        try (var running =
                new ConsensusNode(settings, directory.current(), replica, roster, lineups, space, this::launch)) {
            node = running;
            LogRecovery.Result result = null;
            while (!isOver.getAsBoolean() && !mustReplay && result == null) {
                int work = receive();
                work += step(running);
                result = refill.withLog(own, nowNs);
                reporter.update(own, refill.donor(), nowNs);
                String complaint = watchdog.check(own, running.replayed(), fitness.trouble(), roster, nowNs);
                if (complaint != null) {
                    String last = running.faults().latest();
                    throw new IOException(complaint + (last.isEmpty() ? "" : " Aeron last said: " + last));
                }
                // What a few busy cycles send shares a message, which costs far more than a packet.
                if (work == 0 || nowNs - flushedNs > FLUSH_NS) {
                    flushedNs = nowNs;
                    transport.flush();
                }
                if (work == 0) {
                    doorbell.sleep(sleepNs());
                }
            }
            return result;
        } finally {
            node = null;
        }
    }

    private int step(ConsensusNode running) throws IOException {
        try {
            int work = running.poll(nowNs);
            tell(running.report(fitness.trouble().isEmpty()));
            return work;
        } finally {
            // A fault in another thread is the cause of whatever this one has run into.
            Throwable fault = running.faults().grave();
            if (fault != null) {
                LangUtil.rethrowUnchecked(fault);
            }
        }
    }

    /** A packet ends the sleep. Aeron's timers are short only while the log moves. */
    private long sleepNs() {
        long stillMs = TimeUnit.NANOSECONDS.toMillis(nowNs - movedNs);
        boolean waiting = own.committed() < own.appended() || own.state() == Report.State.ELECTING;
        boolean alone = roster.count(Report::hasLog) == 0;
        return TimeUnit.MILLISECONDS.toNanos(stillMs < 20 ? 1 : waiting && !alone ? 2 : 40);
    }

    private int receive() {
        nowNs = System.nanoTime();
        roster.setTime(nowNs);
        lineups.poll(fitness.isWhole(), nowNs);
        return mailbox.poll(this::onMail);
    }

    private void onMail(int sender, byte kind, ByteBuffer body) {
        ConsensusNode running = node;
        if (kind == Mailbox.REPORT) {
            Report report = Report.take(body);
            if (report != null) {
                movedNs = report.equals(roster.of(sender)) ? movedNs : nowNs;
                roster.onReport(sender, report);
            }
        } else if (kind == Mailbox.SEED_PIECE) {
            refill.onPiece(body, nowNs);
        } else if (kind == Mailbox.SEED_REQUEST && running != null) {
            running.seeds().onRequest(sender, body, running.report(own.fit()), mailbox);
        }
    }

    /** Reports to all now and then, and at once to those that wait: the leader for a sync, and followers for a commit. */
    private void tell(Report report) {
        boolean due = nowNs - reportedNs >= REPORT_NS || report.state() != own.state();
        boolean changed = !report.equals(own);
        boolean toAll = due || (report.state() == Report.State.LEADER && report.committed() != own.committed());
        int leader = report.synced() != own.synced() ? roster.leader() : Roster.NOBODY;
        for (int member = 0; member < settings.members().size(); member++) {
            if (toAll || member == leader) {
                mailbox.send(member, Mailbox.REPORT, report::put);
            }
        }
        if (due) {
            reportedNs = nowNs;
            fitness.measure(report, roster, nowNs);
        }
        fullAndNeeded = roster.fullAndNeeded(report.full());
        movedNs = changed ? nowNs : movedNs;
        own = report;
    }

    private ArchivingDriver launch(LogDirectory.Log log, Faults faults) throws IOException {
        var ports = new VirtualPorts(transport, settings.members().size());
        return new ArchivingDriver(settings.sharedMemory(), ports, faults, doorbell)
                .withArchive(log.archive(), settings.self());
    }
}

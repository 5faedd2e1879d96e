package dev.weft.streams.cluster;

import io.aeron.ExclusivePublication;
import io.aeron.archive.client.AeronArchive;
import io.aeron.archive.client.ArchiveException;
import io.aeron.archive.status.RecordingPos;
import io.aeron.cluster.ConsensusModule;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.agrona.concurrent.status.CountersReader;

/** One run of Aeron on a member's log, from a start until a fault or a refill. Only the member's thread uses it. */
final class ConsensusNode implements AutoCloseable {
    private static final long CHORES_NS = TimeUnit.MILLISECONDS.toNanos(100);
    /** How much more log than usual is kept for a member that is catching up. */
    private static final long GRACE_BYTES = 256L << 20;

    private final ClusterSettings settings;
    private final Roster roster;
    private final Lineups lineups;
    private final int lineupNumber;
    private final FreeSpace space;
    private final Faults faults;
    private final ArchivingDriver engine;
    private final Applier applier;
    private final LogAppender appender = new LogAppender();
    private final ConsensusExtension extension;
    private final ConsensusModule module;
    private final ConsensusModule.Context context;
    private final SeedSource seeds;
    private long start;
    private long synced;
    private long joinedTerm = -1;
    private long proposedTerm = -1;
    private int syncedCounter = CountersReader.NULL_COUNTER_ID;
    private long choresNs = System.nanoTime();

    ConsensusNode(
            ClusterSettings settings,
            LogDirectory.Log log,
            Replica replica,
            Roster roster,
            Lineups lineups,
            FreeSpace space,
            ArchivingDriver.Launcher launcher)
            throws IOException {
        this.space = space;
        this.lineups = lineups;
        lineupNumber = lineups.current().confirmed().number();
        this.settings = settings;
        this.roster = roster;
        faults = new Faults();
        Snapshot snapshot = Snapshot.read(log.snapshot());
        LogCheck.Extent extent = LogCheck.repair(log.archive(), snapshot.position());
        TermsCheck.verify(log.consensus());
        start = extent.start();
        synced = extent.end();
        applier = new Applier(replica, log, start, snapshot, settings.trimBytes(), lineupNumber, faults);
        extension = new ConsensusExtension(snapshot.position(), applier);
        engine = launcher.launch(log, faults);
        try {
            context = ConsensusSettings.of(settings, log.consensus(), engine)
                    .consensusModuleExtension(extension)
                    .errorHandler(faults::note)
                    .terminationHook(() -> faults.fail(new IOException("Aeron gave up: " + faults.latest())));
            module = ConsensusModule.launch(context);
        } catch (RuntimeException | Error e) {
            engine.close();
            throw e;
        }
        seeds = new SeedSource(applier, context.recordingLog());
        applier.start();
    }

    Faults faults() {
        return faults;
    }

    SeedSource seeds() {
        return seeds;
    }

    /** Safe from any thread. */
    void offer(byte[] command) {
        Applier.Lead lead = applier.announced();
        if (lead != null) {
            appender.offer(lead.term(), Frames.FIRST, command);
        }
    }

    /** Whether the replica has been told that it leads. Safe from any thread. */
    boolean isServing() {
        return applier.announced() != null;
    }

    /** Moves while Aeron reads its way through the log, as it does in an election. */
    long replayed() {
        return context.commitPositionCounter().get();
    }

    int poll(long nowNs) throws IOException {
        int work = appender.poll(extension.log(), extension.term());
        if (work > 0) {
            engine.wakeArchive();
        }
        work += engine.poll(nowNs);
        work += module.conductorAgentInvoker().invoke();
        if (!module.conductorAgentInvoker().isRunning()) {
            throw new IOException("Aeron stopped: " + faults.latest());
        }
        long before = synced;
        followLog();
        if (synced != before) {
            space.measure();
        }
        if (nowNs - choresNs >= 0) {
            choresNs = nowNs + CHORES_NS;
            doChores();
            keepLineup();
        }
        Lineup decided = applier.poll(nowNs);
        if (decided != null) {
            lineups.adopt(decided);
        }
        if (work > 0) {
            engine.wakeArchive();
        }
        return work;
    }

    Report report(boolean isFit) {
        ExclusivePublication log = extension.log();
        Report.State following = extension.term() < 0 ? Report.State.ELECTING : Report.State.FOLLOWER;
        return new Report(
                log != null ? Report.State.LEADER : following,
                extension.term(),
                Math.max(joinedTerm, context.nodeStateFile().candidateTerm().candidateTermId()),
                start,
                log != null ? Math.max(synced, log.position()) : synced,
                synced,
                applier.committed(),
                space.isFull(),
                isFit);
    }

    @Override
    public void close() {
        CloseHelper.close(faults::note, applier);
        engine.poll(System.nanoTime());
        CloseHelper.close(faults::note, module);
        engine.close();
    }

    /**
     * Aeron's commit position can run ahead just after an election, when it counts a follower whose log has not been
     * cut back yet. So it is held to what the members that have joined this term say that they have synced.
     */
    private void followLog() {
        long term = extension.term();
        if (term < 0) {
            syncedCounter = CountersReader.NULL_COUNTER_ID;
            return;
        }
        joinedTerm = term;
        CountersReader counters = context.aeron().countersReader();
        if (syncedCounter == CountersReader.NULL_COUNTER_ID) {
            long archiveId = extension.archive().archiveId();
            syncedCounter = RecordingPos.findCounterIdByRecording(counters, LogReader.RECORDING, archiveId);
            synced = extension.archive().getMaxRecordedPosition(LogReader.RECORDING);
            // In an election Aeron replaces an empty recording by the leader's, whose segments may begin elsewhere.
            start = extension.archive().getStartPosition(LogReader.RECORDING);
            applier.onNewStart(start);
        }
        if (syncedCounter != CountersReader.NULL_COUNTER_ID) {
            long value = counters.getCounterValue(syncedCounter);
            synced = RecordingPos.isActive(counters, syncedCounter, LogReader.RECORDING) ? value : synced;
        }
        long known = Math.min(synced, replayed());
        if (extension.log() != null) {
            known = Math.min(known, roster.syncedByMajority(term, synced));
            applier.commit(known >= extension.firstPosition() ? known : 0);
        } else {
            Report lead = roster.leaderReport();
            applier.commit(lead != null && lead.term() == term ? Math.min(known, lead.committed()) : 0);
        }
    }

    /** A leader proposes the next lineup only once it has committed in this one, which the last can therefore no longer outvote. */
    private void keepLineup() throws IOException {
        long term = extension.term();
        if (term >= 0) {
            lineups.adopt(lineups.current().confirmed());
            lineups.save();
        }
        Applier.Lead lead = applier.announced();
        boolean isCurrent = lineups.current().number() == lineupNumber;
        Lineup next = isCurrent && lead != null && lead.term() == term && term != proposedTerm
                ? lineups.next(name -> name.equals(settings.name())
                        || roster.backs(settings.members().indexOf(name), term))
                : null;
        if (next != null) {
            proposedTerm = term;
            appender.offer(term, Frames.LINEUP, next.encode());
        }
    }

    private void doChores() {
        AeronArchive archive = extension.archive();
        archive.pollForRecordingSignals();
        if (extension.term() < 0) {
            synced = archive.getMaxRecordedPosition(LogReader.RECORDING);
            return;
        }
        // No purge of a stream frees the log, so it must not be what fills the disk.
        if (space.isShort()
                && LogReader.segmentBase(start, applier.committed())
                        > applier.snapshot().position()) {
            applier.requestSnapshot(applier.committed());
        }
        long spare = applier.snapshot().position() - (space.isShort() ? 0 : settings.trimBytes());
        long keepFrom = Math.min(spare, Math.max(roster.neededFrom(), spare - GRACE_BYTES));
        long newStart = keepFrom > start ? LogReader.segmentBase(start, keepFrom) : start;
        if (newStart > start) {
            try {
                archive.purgeSegments(LogReader.RECORDING, newStart);
                start = newStart;
            } catch (ArchiveException e) {
                // It refuses while a follower reads there.
                faults.note(e);
            }
        }
    }
}

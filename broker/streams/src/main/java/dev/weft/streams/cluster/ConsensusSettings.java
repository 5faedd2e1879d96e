package dev.weft.streams.cluster;

import io.aeron.Aeron;
import io.aeron.AeronCounters;
import io.aeron.cluster.ConsensusModule;
import io.aeron.cluster.service.ClusterClock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** How a member sets up Aeron's consensus module. */
final class ConsensusSettings {
    private static final long HEARTBEAT_MS = 100;
    /** With a ballot and a half, this makes up the time without a leader. */
    private static final long SILENCE_MS = 1500;

    private static final long BALLOT_MS = 500;

    /** How far the leader may be ahead of a follower's disk, and so the most that one sync covers. Aeron wants the unused sockets to hold it. */
    private static final int WINDOW = Frames.TERM_LENGTH / 2;

    /** {@link LogFlowControl} sets the pace, and waits so long for a silent follower. */
    private static final String LOG_CHANNEL = "aeron:udp?fc=min,t:500ms|term-length=" + Frames.TERM_LENGTH + "|mtu="
            + Frames.MTU + "|rcv-wnd=" + WINDOW + "|so-rcvbuf=" + WINDOW;

    private ConsensusSettings() {}

    static ConsensusModule.Context of(ClusterSettings settings, Path directory, ArchivingDriver engine) {
        Aeron aeron = engine.connect();
        return new ConsensusModule.Context()
                .aeron(aeron)
                .errorCounter(aeron.addCounter(AeronCounters.CLUSTER_CONSENSUS_MODULE_ERROR_COUNT_TYPE_ID, "Errors"))
                .useAgentInvoker(true)
                .idleStrategySupplier(engine::waiting)
                .archiveContext(engine.archiveClient())
                .clusterDir(directory.toFile())
                .markFileDir(engine.markFiles())
                .fileSyncLevel(ArchivingDriver.SYNC_LEVEL)
                .clusterClock(steadyClock())
                .serviceCount(0)
                .clusterMemberId(settings.self())
                .clusterMembers(describe(settings.members().size()))
                .ingressChannel(ArchivingDriver.UDP)
                .maxConcurrentSessions(0)
                .controlChannel(ArchivingDriver.IPC)
                .consensusChannel(ArchivingDriver.UDP)
                .leaderArchiveControlChannel(ArchivingDriver.UDP)
                .replicationChannel("aeron:udp?endpoint=" + VirtualPorts.control(settings.self()))
                .logChannel(LOG_CHANNEL)
                .logStreamId(Frames.STREAM)
                .logFragmentLimit(1024)
                .leaderHeartbeatIntervalNs(TimeUnit.MILLISECONDS.toNanos(HEARTBEAT_MS))
                .leaderHeartbeatTimeoutNs(TimeUnit.MILLISECONDS.toNanos(SILENCE_MS))
                .startupCanvassTimeoutNs(TimeUnit.MILLISECONDS.toNanos(2 * SILENCE_MS))
                .electionTimeoutNs(TimeUnit.MILLISECONDS.toNanos(BALLOT_MS))
                .electionStatusIntervalNs(TimeUnit.MILLISECONDS.toNanos(HEARTBEAT_MS / 2));
    }

    /** Aeron wants an address for clients of the cluster. There are none, and none is let in. */
    private static String describe(int members) {
        List<String> entries = new ArrayList<>();
        for (int id = 0; id < members; id++) {
            String control = VirtualPorts.control(id);
            entries.add(String.join(
                    ",", "" + id, control, control, VirtualPorts.liveLog(id), VirtualPorts.catchUp(id), control));
        }
        return String.join("|", entries);
    }

    /** Setting the host's clock must not start an election, or put one off. */
    private static ClusterClock steadyClock() {
        long startMs = System.currentTimeMillis();
        long startNs = System.nanoTime();
        return () -> startMs + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs);
    }
}

package dev.weft.streams.cluster;

import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.archive.client.AeronArchive;
import io.aeron.cluster.ConsensusControlState;
import io.aeron.cluster.ConsensusModuleControl;
import io.aeron.cluster.ConsensusModuleExtension;
import io.aeron.cluster.codecs.CloseReason;
import io.aeron.logbuffer.ControlledFragmentHandler;
import io.aeron.logbuffer.Header;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * This member's place in Aeron's consensus module: the term that it has joined, and the log if it leads. Aeron's own
 * feed of the log is ignored, because after an election it includes what is not committed yet.
 */
final class ConsensusExtension implements ConsensusModuleExtension {
    private final long startPosition;
    private final Applier applier;
    private @Nullable ConsensusModuleControl control;
    private @Nullable ExclusivePublication log;
    private long term = -1;
    private long firstPosition;

    ConsensusExtension(long startPosition, Applier applier) {
        this.startPosition = startPosition;
        this.applier = applier;
    }

    /** -1 during an election. */
    long term() {
        return term;
    }

    /** Null unless this member leads. */
    @Nullable
    ExclusivePublication log() {
        return log;
    }

    /** The end of the first entry of this leader. */
    long firstPosition() {
        return firstPosition;
    }

    AeronArchive archive() {
        return Objects.requireNonNull(control).archive();
    }

    /** The module has no state that needs a snapshot of its own, so it only has to know where ours was taken. */
    @Override
    public void onStart(ConsensusModuleControl started, @Nullable Image snapshot) {
        control = started;
        started.context().commitPositionCounter().set(startPosition);
    }

    @Override
    public void onElectionComplete(ConsensusControlState state) {
        term = state.leadershipTermId();
        log = state.logPublication();
        if (log != null) {
            firstPosition = log.position();
            applier.lead(new Applier.Lead(term, firstPosition));
        }
    }

    @Override
    public void onPrepareForNewLeadership() {
        term = -1;
        log = null;
        applier.lead(null);
    }

    @Override
    public int supportedSchemaId() {
        return Frames.SCHEMA;
    }

    @Override
    public ControlledFragmentHandler.Action onIngressExtensionMessage(
            int block, int template, int schema, int version, DirectBuffer buffer, int at, int length, Header header) {
        return ControlledFragmentHandler.Action.CONTINUE;
    }

    @Override
    public ControlledFragmentHandler.Action onLogExtensionMessage(
            int block, int template, int schema, int version, DirectBuffer buffer, int at, int length, Header header) {
        return ControlledFragmentHandler.Action.CONTINUE;
    }

    @Override
    public int doWork(long nowNs) {
        return 0;
    }

    @Override
    public int slowTickWork(long nowNs) {
        return 0;
    }

    @Override
    public int consensusWork(long nowNs) {
        return 0;
    }

    @Override
    public void onNewLeadershipTerm(ConsensusControlState state) {}

    @Override
    public void onSessionOpened(long session) {}

    @Override
    public void onSessionClosed(long session, CloseReason reason) {}

    @Override
    public void onTakeSnapshot(ExclusivePublication publication) {}

    @Override
    public void close() {}
}

package dev.weft.broker.internal.mesh;

import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.fabric.Loggers;
import dev.weft.protocol.Wire;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;

/**
 * What a broker does about a peer that is silent: it keeps what is meant for it and lets nobody wait for it, until it is back, the session's
 * limit is reached, or others need the memory.
 */
public final class Outage {
    private static final System.Logger LOG = Loggers.of(Outage.class);

    private final Peer peer;
    private final Mesh mesh;
    private boolean isOn;

    /** Counts the times that the two were out of touch. Each ends once the peer has sent all that it kept meanwhile. */
    private int times;

    private boolean isOwed;
    private long owedSinceNs;
    private boolean mayHaveGoneOn;
    private boolean wasSighted;

    Outage(Peer peer) {
        this.peer = peer;
        mesh = peer.mesh;
    }

    public boolean isOn() {
        return isOn;
    }

    /** Until when this broker has all that the peer has confirmed. */
    long heardNs() {
        return isOwed ? owedSinceNs : peer.session().silence().heardNs();
    }

    /** Another has heard from the peer well after this broker did. */
    public void onSighted() {
        wasSighted = isOwed;
    }

    /** Whether the peer may have confirmed messages that it has yet to send here. */
    public boolean mayOwe() {
        return isOwed && mayHaveGoneOn;
    }

    /** Likewise of a publisher that has had nothing confirmed that it sent after this time, also if a gap has been reported already. */
    public boolean isBehindFor(long confirmedUntilNs) {
        return wasSighted || (mayOwe() && confirmedUntilNs - owedSinceNs > mesh.marginNs);
    }

    /** Returns whether the peer has fallen silent or come back. */
    public boolean poll() {
        if (isOn == peer.session().isSilent() || peer.session().endReason() != null) {
            return false;
        }
        isOn = !isOn;
        mesh.onSilenceChanged(peer);
        if (isOn) {
            lostTouch(peer.session().silence().heardNs());
            LOG.log(
                    Level.WARNING,
                    () -> "Peer %s is silent. What is meant for it is kept for %d s."
                            .formatted(peer.remote.name(), TimeUnit.NANOSECONDS.toSeconds(Wire.OUTAGE_LIMIT_NS)));
        } else {
            awaitWhatWasKept();
            LOG.log(Level.INFO, () -> "Peer " + peer.remote.name() + " is back.");
        }
        return true;
    }

    public void onOwnPause(long sinceNs) {
        lostTouch(Math.min(0, peer.session().silence().heardNs() - sinceNs) + sinceNs);
        awaitWhatWasKept();
    }

    /** The last quarter of a pool is left to those who would otherwise have to wait for it. */
    void onKept(QueuedMessage message) {
        if (message.payer().used() > message.payer().limit() / 4 * 3) {
            onShortOfMemory();
        }
    }

    void onShortOfMemory() {
        if (isOn
                && (peer.sendQueue.queuedBytes() > mesh.budget.highMark()
                        || peer.channel.inbound().hasArrivals())) {
            peer.session()
                    .cutOff(
                            "One end was silent until the other had no more memory for what was meant for it. A larger memory-budget lasts longer.");
        }
    }

    private void lostTouch(long sinceNs) {
        times++;
        if (!isOwed) {
            isOwed = true;
            owedSinceNs = sinceNs;
        }
    }

    private void awaitWhatWasKept() {
        int time = times;
        mayHaveGoneOn = true;
        mesh.syncs.awaitAllFrom(peer, () -> {
            if (time == times) {
                isOwed = false;
                mayHaveGoneOn = false;
                wasSighted = false;
            }
        });
    }
}

package dev.weft.broker.internal;

import dev.weft.fabric.Loggers;
import dev.weft.protocol.Wire;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;

/**
 * What a broker does about a peer that is silent: it keeps what is meant for it and lets nobody wait for it, until it is back, the session's
 * limit is reached, or others need the memory.
 */
final class Outage {
    private static final System.Logger LOG = Loggers.of(Outage.class);

    private final Peer peer;
    private final Hub hub;
    private boolean isOn;

    /** Counts the times that the two were out of touch. Each ends once the peer has sent all that it kept meanwhile. */
    private int times;

    private boolean isOwed;
    private long owedSinceNs;
    private boolean mayHaveGoneOn;
    private boolean wasSighted;

    Outage(Peer peer) {
        this.peer = peer;
        hub = peer.hub;
    }

    boolean isOn() {
        return isOn;
    }

    /** Until when this broker has all that the peer has confirmed. */
    long heardNs() {
        return isOwed ? owedSinceNs : peer.session().heardNs();
    }

    /** Another has heard from the peer well after this broker did. */
    void onSighted() {
        wasSighted = isOwed;
    }

    /** Whether the peer may have confirmed messages that it has yet to send here. */
    boolean mayOwe() {
        return isOwed && mayHaveGoneOn;
    }

    /** Likewise of a publisher that has had nothing confirmed that it sent after this time, also if a gap has been reported already. */
    boolean isBehindFor(long confirmedUntilNs) {
        return wasSighted || (mayOwe() && confirmedUntilNs - owedSinceNs > Sightings.marginNs(hub.silenceLimitNs));
    }

    /** Returns whether the peer has fallen silent or come back. */
    boolean poll() {
        if (isOn == peer.session().isSilent() || peer.session().endReason() != null) {
            return false;
        }
        isOn = !isOn;
        if (isOn) {
            lostTouch(peer.session().heardNs());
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

    void onOwnPause(long sinceNs) {
        lostTouch(sinceNs - peer.session().silentNs());
        awaitWhatWasKept();
    }

    /** The last quarter of a pool is left to those who would otherwise have to wait for it. */
    void onKept(KeptMessage message) {
        if (message.pool().used() > message.pool().limit() / 4 * 3) {
            onShortOfMemory();
        }
    }

    void onShortOfMemory() {
        if (isOn
                && (peer.outlet.queuedBytes() > hub.budget.highMark()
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
        hub.mesh.awaitAllFrom(peer, () -> {
            if (time == times) {
                isOwed = false;
                mayHaveGoneOn = false;
                wasSighted = false;
            }
        });
    }
}

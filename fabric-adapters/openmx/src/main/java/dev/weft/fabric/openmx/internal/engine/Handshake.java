package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import org.jspecify.annotations.Nullable;

/**
 * What one session knows of the other end, and when to ask.
 *
 * <p>A session that has carried nothing outlives a change of the other end's id, or two ends that each answered a new id
 * with a new id could go on for ever. Each id is told to start under session bits of its own, which keeps their messages
 * apart, until the bits run out.
 */
final class Handshake {
    private static final long FIRST_INTERVAL_NS = MILLISECONDS.toNanos(20);
    private static final long MAX_INTERVAL_NS = MILLISECONDS.toNanos(250);
    private static final int MAX_REMOTE_SESSIONS = 4;

    private final Sizes ownSizes;
    private Sizes sizes;
    private boolean isWeft;
    private int remoteSession;
    private int remoteSessionsSeen;
    private int firstExpected;
    private int ourIndex = Packet.UNKNOWN_INDEX;
    private long intervalNs;
    private long dueNs;

    Handshake(Sizes ownSizes, int firstExpected) {
        this.ownSizes = ownSizes;
        this.sizes = ownSizes;
        this.firstExpected = firstExpected;
    }

    Sizes ownSizes() {
        return ownSizes;
    }

    Sizes sizes() {
        return sizes;
    }

    boolean isWeft() {
        return isWeft;
    }

    int remoteSession() {
        return remoteSession;
    }

    /** Our index in the other end's peer table. */
    int ourIndex() {
        return ourIndex;
    }

    /** The seqnum with which the present remote session starts. */
    int firstExpected() {
        return firstExpected;
    }

    boolean knowsRemoteSession() {
        return remoteSessionsSeen > 0;
    }

    boolean isFromAnotherSession(ConnectPacket packet) {
        return knowsRemoteSession() && packet.senderSession() != remoteSession;
    }

    boolean hasSessionBitsLeft() {
        return remoteSessionsSeen < MAX_REMOTE_SESSIONS;
    }

    void learnIndexFrom(ConnectPacket packet) {
        ourIndex = packet.destinationIndex();
    }

    /** Returns true if the packet has brought a new remote session. */
    boolean learnFrom(ConnectPacket packet, @Nullable Sizes weftSizes) {
        learnIndexFrom(packet);
        if (isFromAnotherSession(packet)) {
            firstExpected = Seqnum.nextSession(firstExpected);
        } else if (knowsRemoteSession()) {
            return false;
        }
        remoteSession = packet.senderSession();
        remoteSessionsSeen++;
        isWeft = weftSizes != null;
        sizes = weftSizes == null ? ownSizes : ownSizes.min(weftSizes);
        intervalNs = 0; // it is there now, so ask without waiting
        return true;
    }

    long requestDelayNs(long nowNs) {
        return intervalNs == 0 ? 0 : Math.max(0, dueNs - nowNs);
    }

    void onRequestSent(long nowNs) {
        intervalNs = Math.clamp(2 * intervalNs, FIRST_INTERVAL_NS, MAX_INTERVAL_NS);
        dueNs = nowNs + intervalNs;
    }
}

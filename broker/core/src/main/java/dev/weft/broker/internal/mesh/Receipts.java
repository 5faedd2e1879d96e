package dev.weft.broker.internal.mesh;

import dev.weft.protocol.ProtocolException;

/** How far one peer is known to have what was routed to it. Places are those of {@link MessagePool#nextSerial}. */
public final class Receipts {
    private final Peer peer;
    private long received;
    private long wholeNs;

    /** How many messages had left for it when it was last known to have all. */
    private long messagesReceived;

    // The receipt that has been asked for, if it is not zero.
    private long asked;
    private long askedNs;
    private boolean coversAll;

    Receipts(Peer peer, long wholeNs) {
        this.peer = peer;
        this.wholeNs = wholeNs;
    }

    /** It has all that it wanted of what was published before this time. */
    public long wholeNs() {
        return wholeNs;
    }

    public boolean lacksMessages() {
        return !peer.sendQueue.isEmpty() || peer.messagesOut > messagesReceived;
    }

    /** Whether it has everything ahead of this place. If not, it is asked as soon as that has left. */
    boolean hasReceived(long serial) {
        if (received < serial && asked == 0 && peer.sendQueue.oldestSerial() > serial) {
            coversAll = peer.sendQueue.isEmpty();
            asked = coversAll ? peer.mesh.messages.nextSerial() : peer.sendQueue.oldestSerial() - 1;
            askedNs = peer.mesh.clock.nanoTime();
            peer.recovery().receipt(asked, false);
        }
        return received >= serial;
    }

    public void onAnswer(long token) {
        if (asked == 0 || token != asked) {
            throw new ProtocolException("a receipt came unasked");
        }
        received = asked;
        asked = 0;
        wholeNs = coversAll && peer.hasAskedFirst() ? askedNs : wholeNs;
    }

    void tick() {
        if (peer.isLive()
                && peer.hasAskedFirst()
                && peer.sendQueue.isEmpty()
                && peer.session().unacknowledgedBytes() == 0) {
            wholeNs = peer.session().silence().heardNs();
            messagesReceived = peer.messagesOut;
        }
    }
}

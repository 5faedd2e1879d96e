package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.LinkFigures;
import dev.weft.fabric.openmx.internal.engine.PartnerHandler.Cause;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.NackPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.PullNackPacket;
import dev.weft.fabric.openmx.internal.wire.PullReplyPacket;
import dev.weft.fabric.openmx.internal.wire.PullRequestPacket;
import dev.weft.fabric.openmx.internal.wire.Rendezvous;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One session with one remote endpoint. It has a session id of its own, so whatever is still addressed to an earlier
 * session draws a nack. Messages may be queued at once; they leave when our connect request has been answered.
 */
public final class Partner {
    private static final int NOT_PINGED = -1;

    private final Endpoint endpoint;
    private final long mac;
    private final int remoteEndpoint;
    private final int session;
    private final SendQueue queue;
    private final Handshake handshake;
    private final Receiver receiver;
    private final FrameWriter writer;
    private final Sender sender;
    private final Regions regions;
    private final Puller puller;
    private final @Nullable PathSearch path;
    private @Nullable PartnerHandler handler;
    private @Nullable SizeProbe sizeProbe;
    private int key;
    private boolean dialled;
    private boolean heardMessage;
    private boolean connected;
    private boolean closed;
    private boolean isAwake;
    private int pingSeqnum = NOT_PINGED;
    private long framesHeard;
    private long acksHeard;

    Partner(Endpoint endpoint, long mac, int remoteEndpoint, int session, SendQueue queue, HeldMessages pool) {
        this.endpoint = endpoint;
        this.mac = mac;
        this.remoteEndpoint = remoteEndpoint;
        this.session = session;
        this.queue = queue;
        Endpoint.Settings settings = endpoint.settings();
        key = settings.key();
        handshake = new Handshake(settings.sizes(), settings.firstSeqnum());
        receiver = new Receiver(this, pool, settings.firstSeqnum());
        writer = new FrameWriter(endpoint, this, handshake, receiver);
        sender = new Sender(this, writer, queue);
        regions = new Regions(this, writer);
        puller = new Puller(this, writer, session);
        path = settings.sealed() ? new PathSearch(this, writer) : null;
    }

    public long mac() {
        return mac;
    }

    public int remoteEndpoint() {
        return remoteEndpoint;
    }

    public PartnerHandler handler() {
        return Objects.requireNonNull(handler);
    }

    public boolean isConnected() {
        return connected;
    }

    /** Those agreed with a Weft end, or else ours. They are final once it is connected or has sent a message. */
    public Sizes sizes() {
        return handshake.sizes();
    }

    /** The longest message of one frame that is known to get through. Only sealed endpoints look for more than the least. */
    public int provenLength() {
        return path == null ? Sizes.SMALLEST.fragment() : path.proven();
    }

    /** Whether it cuts long messages as we do. For a real node, the first call begins to find that out. */
    public SizeProbe.Finding checkSizes() {
        // No node is built for more, and one for less drops our frames.
        if (isWeft() || sizes().equals(Sizes.forMtu(Sizes.MAX_MTU))) {
            return SizeProbe.Finding.SAME;
        }
        wake();
        // Its handles are as far from those of the pulls as they can be.
        sizeProbe = sizeProbe == null ? new SizeProbe(writer, sizes(), session + Integer.MIN_VALUE) : sizeProbe;
        return sizeProbe.finding();
    }

    /** Grows whenever the partner shows that it is there. */
    public long framesHeard() {
        return framesHeard;
    }

    /** Whether this many messages of up to this length can be begun. */
    public boolean hasRoom(int messages, int maxLength) {
        return !closed && queue.hasRoom(messages, maxLength);
    }

    /**
     * Queues an empty message for which there is room. It can grow until it leaves or another is begun.
     *
     * @return what {@link #acknowledged} will reach when the partner has it
     */
    public long begin(long match, int maxLength) {
        Objects.checkIndex(maxLength, (connected ? sizes() : Sizes.SMALLEST).longestMedium() + 1);
        wake();
        queue.begin(match, maxLength);
        return queue.tail();
    }

    /** How many bytes can be appended to the newest message; none if it has left or has other match info. */
    public int spare(long match) {
        return sender.hasUnsent() && queue.match(queue.tail() - 1) == match ? queue.spare() : 0;
    }

    /** Adds at most {@link #spare} bytes to the newest message. */
    public void append(DirectBuffer buffer, int offset, int length) {
        queue.append(buffer, offset, length);
    }

    /** Queues the offer of a large message, unless there is no room. */
    public boolean offer(long match, Transfer transfer) {
        if (regions.openCount() == Regions.MAX_OPEN || !hasRoomForRendezvous()) {
            return false;
        }
        wake();
        queue.addRendezvous(Packet.RNDV, match, transfer.bytes().capacity(), regions.open(transfer));
        return true;
    }

    /** Fetches the beginning of a message that was offered, or all of it. */
    public void pull(int region, int length, Transfer transfer) {
        wake();
        puller.add(region, length, transfer);
    }

    /** How many messages, rndvs and notifies the partner has acknowledged. */
    public long acknowledged() {
        return sender.acknowledged();
    }

    public LinkFigures figures() {
        return sender.figures();
    }

    /** Whether every message has been acknowledged. */
    public boolean isDrained() {
        return closed || queue.head() == queue.tail();
    }

    /** Whether anything waits for the partner. */
    public boolean isAwaited() {
        return !connected || !isDrained() || regions.openCount() > 0 || !puller.isIdle();
    }

    /** Sends as much as the window allows. Returns how many messages left. */
    public int flush() {
        if (!connected || closed) {
            return 0;
        }
        int count = sender.transmit();
        endpoint.outbox().flush();
        return count;
    }

    /** Sends any ack that is owed, when no message is going to carry it. */
    public void acknowledgeNow() {
        if (!closed && receiver.owesAck()) {
            writer.sendAck();
        }
    }

    /** Repeats a seqnum that was acknowledged already. A live session answers with an ack, and any other with a nack. */
    public void ping() {
        if (connected && !closed) {
            pingSeqnum = sender.lastAcknowledged();
            writer.sendDuplicate(pingSeqnum);
        }
    }

    /** Forgets the session, with whatever it has not delivered. The handler and transfers hear nothing more. */
    public void close() {
        if (!closed) {
            closed = true;
            receiver.release();
            endpoint.remove(this, queue);
        }
    }

    void handler(PartnerHandler handler) {
        this.handler = handler;
    }

    /** Says that this end asks for the session, and with which key. */
    void dial(int key) {
        this.key = key;
        dialled = true;
    }

    boolean isWeft() {
        return handshake.isWeft();
    }

    boolean isSealed() {
        return path != null;
    }

    int session() {
        return session;
    }

    int ourIndex() {
        return handshake.ourIndex();
    }

    /** How many frames the receive ring has room for. */
    int share() {
        return endpoint.share();
    }

    long acksHeard() {
        return acksHeard;
    }

    int nextExpected() {
        return receiver.next();
    }

    boolean isFrom(ConnectPacket packet) {
        return handshake.knowsRemoteSession() && !handshake.isFromAnotherSession(packet);
    }

    /** Ends this session if it cannot serve the sender of the request, and says whether it did. */
    boolean endsOn(ConnectPacket request) {
        boolean ended = handshake.isFromAnotherSession(request)
                ? (!isInUse() && !handshake.hasSessionBitsLeft())
                : (connected && sender.isSupersededBy(request.startSeqnum()));
        if (ended) {
            fail(Cause.SESSION_ENDED);
        }
        return ended;
    }

    /**
     * Returns whether to answer. A request from another session may be a straggler, so it is not believed: a ping finds
     * out, or before we are connected our own request does. By the time it is repeated, we know.
     *
     * @param sizes those of a Weft end, or null for a real node
     */
    boolean onConnectRequest(ConnectPacket request, @Nullable Sizes sizes) {
        if (isInUse() && handshake.isFromAnotherSession(request)) {
            handshake.learnIndexFrom(request); // a node that has rebooted ignores a ping under the old one
            ping();
            return false;
        }
        learnFrom(request, sizes);
        return true;
    }

    void onConnectReply(ConnectPacket reply, @Nullable Sizes sizes) {
        if (connected || reply.requesterSession() != session) {
            return;
        }
        // A node that has connected to us need not have our key. A real one sets the session up all the same.
        boolean accepted = reply.status() == ConnectPacket.ACCEPTED
                || (reply.status() == ConnectPacket.BAD_KEY && !dialled && isFrom(reply));
        if (!accepted) {
            if (reply.status() == ConnectPacket.BAD_KEY && dialled) {
                fail(Cause.BAD_KEY);
            }
        } else if (handshake.isFromAnotherSession(reply) && (isInUse() || !handshake.hasSessionBitsLeft())) {
            fail(Cause.SESSION_ENDED);
        } else {
            learnFrom(reply, sizes);
            sender.startAt(reply.startSeqnum());
            connected = true;
        }
    }

    boolean isAddressedBy(MessagePacket packet) {
        return packet.session() == session && Seqnum.sameSession(packet.seqnum(), receiver.next());
    }

    void onMessage(MessagePacket packet, long nowNs) {
        if (!handshake.knowsRemoteSession() || (connected && !sender.isOfThisSession(packet.ack()))) {
            return;
        }
        heardMessage = true;
        framesHeard++;
        sender.onAck(packet.ack(), nowNs);
        receiver.onPacket(packet, nowNs);
    }

    void onAck(AckPacket packet, long nowNs) {
        if (packet.isPathProbe()) {
            if (isWeft()) {
                writer.sendProbe(packet.probedLength(), true);
            }
        } else if (packet.isPathEcho()) {
            if (path != null && connected) {
                path.onEcho(packet.probedLength());
            }
        } else if (connected && sender.isOfThisSession(packet.ack())) {
            framesHeard++;
            acksHeard++;
            sender.onExplicitAck(packet, nowNs);
        }
    }

    /** Returns false if there is no such region. */
    boolean onPullRequest(PullRequestPacket request) {
        framesHeard++;
        return connected && regions.onRequest(request);
    }

    void onPullReply(PullReplyPacket reply, long nowNs) {
        if (puller.isAwaiting(reply.handle())) {
            framesHeard++;
            puller.onReply(reply, nowNs);
        }
    }

    void onPullNack(PullNackPacket nack) {
        if (nack.reason() == PullNackPacket.BAD_REGION && sizeProbe != null && sizeProbe.onAnswer(nack.handle())) {
            framesHeard++;
        } else if (puller.isAwaiting(nack.handle())) {
            fail(nack.reason() == PullNackPacket.BAD_REGION ? Cause.REGION_GONE : causeOf(nack.reason()));
        }
    }

    void onNack(NackPacket nack) {
        boolean awaited = sender.isInFlight(nack.seqnum()) || nack.seqnum() == pingSeqnum;
        if (connected
                ? (awaited && nack.mayConcern(handshake.remoteSession()))
                : (nack.reason() != NackPacket.BAD_SESSION && nack.mayConcern(session))) {
            fail(causeOf(nack.reason()));
        }
    }

    /** Weft ends have agreed on sizes, so from one of those it is just a bad frame. */
    void onMiscutFrame() {
        count(Event.MALFORMED);
        if (!isWeft()) {
            fail(Cause.OTHER_SIZES);
        }
    }

    void deliver(int type, long match, DirectBuffer buffer, int offset, int length) {
        switch (type) {
            case Packet.RNDV ->
                handler().onOffer(match, Rendezvous.messageLength(buffer, offset), Rendezvous.region(buffer, offset));
            case Packet.NOTIFY ->
                regions.onNotify(Rendezvous.region(buffer, offset), Rendezvous.messageLength(buffer, offset));
            default -> handler().onMessage(match, buffer, offset, length);
        }
    }

    boolean hasRoomForRendezvous() {
        return hasRoom(1, Rendezvous.LENGTH);
    }

    void queueNotify(int region, int length) {
        queue.addRendezvous(Packet.NOTIFY, 0, length, region);
    }

    /** Any step may end the session, through its handler too. */
    int onTime(long nowNs) {
        int work = receiver.deliverHeld(nowNs);
        if (!closed && !connected && handshake.requestDelayNs(nowNs) == 0) {
            writer.sendConnectRequest(key);
            handshake.onRequestSent(nowNs);
            work++;
        }
        if (!closed && !puller.isIdle()) {
            work += puller.onTime(nowNs);
        }
        if (!closed && connected) {
            work += (path == null ? 0 : path.onTime(nowNs))
                    + (sizeProbe == null ? 0 : sizeProbe.onTime(nowNs))
                    + sender.transmit();
            sender.onTime(nowNs);
        }
        if (!closed && receiver.ackDelayNs(nowNs) == 0 && writer.sendAck()) {
            work++;
        }
        return closed ? work : work + regions.serve();
    }

    /** What can be sent now does not count while the sink is full, since the sink wakes its owner when it has room. */
    long idleLimitNs(long nowNs, boolean sinkHasRoom) {
        long timerNs = connected ? sender.idleLimitNs(nowNs) : handshake.requestDelayNs(nowNs);
        timerNs = Math.min(timerNs, puller.idleLimitNs(nowNs));
        if (connected && path != null) {
            timerNs = Math.min(timerNs, path.idleLimitNs(nowNs));
        }
        if (sizeProbe != null) {
            timerNs = Math.min(timerNs, sizeProbe.idleLimitNs(nowNs));
        }
        if (!sinkHasRoom) {
            return timerNs;
        }
        boolean hasWork = (connected && sender.canTransmit()) || puller.hasWork() || regions.hasBlocksWaiting();
        return hasWork ? 0 : Math.min(timerNs, receiver.ackDelayNs(nowNs));
    }

    void wake() {
        if (!isAwake && !closed) {
            isAwake = true;
            endpoint.onAwake(this);
        }
    }

    /** Returns whether it needs no {@link #onTime} until it is woken. */
    boolean trySleep(long nowNs) {
        isAwake = isAwaited() || receiver.hasGap() || idleLimitNs(nowNs, true) != Long.MAX_VALUE;
        return !isAwake;
    }

    void count(Event event) {
        endpoint.count(event);
    }

    void fail(Cause cause) {
        close();
        handler().onBroken(cause);
    }

    private static Cause causeOf(int nackReason) {
        return nackReason == NackPacket.BAD_SESSION ? Cause.SESSION_ENDED : Cause.ENDPOINT_CLOSED;
    }

    private boolean isInUse() {
        return connected || heardMessage;
    }

    private void learnFrom(ConnectPacket packet, @Nullable Sizes sizes) {
        if (handshake.learnFrom(packet, sizes)) {
            framesHeard++;
            receiver.startAt(handshake.firstExpected());
        }
    }
}

package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.engine.PartnerHandler.Cause;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.NackPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One session with one remote endpoint. It has a session id of its own, so whatever is still addressed to an earlier
 * session draws a nack. Messages may be queued at once; they leave when our connect request has been answered.
 */
public final class Partner {
    private static final int NOT_CHALLENGED = -1;

    private final Handshake handshake = new Handshake();
    private final MessagePacket message = new MessagePacket();
    private final ConnectPacket connect = new ConnectPacket();
    private final AckPacket ack = new AckPacket();
    private final Endpoint endpoint;
    private final Outbox outbox;
    private final long mac;
    private final int remoteEndpoint;
    private final int session;
    private final SendQueue queue;
    private final Sender sender;
    private final Receiver receiver;
    private @Nullable PartnerHandler handler;
    private boolean heardMessage;
    private boolean connected;
    private boolean closed;
    private boolean reportsGaps;
    private int challengeSeqnum = NOT_CHALLENGED;
    private int acknum;

    Partner(Endpoint endpoint, long mac, int remoteEndpoint, int session, SendQueue queue, HeldMessages pool) {
        this.endpoint = endpoint;
        this.outbox = endpoint.outbox();
        this.mac = mac;
        this.remoteEndpoint = remoteEndpoint;
        this.session = session;
        this.queue = queue;
        sender = new Sender(this, queue, endpoint.settings().fragmentLength());
        receiver = new Receiver(this, pool, endpoint.settings().fragmentLength());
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

    /** Says that the other end is Weft too, so that gap reports can be sent to it and expected from it. */
    public void useGapReports() {
        reportsGaps = true;
    }

    /** Queues a message of at most 32 fragments, unless there is no room. */
    public boolean send(long match, DirectBuffer buffer, int offset, int length) {
        if (!hasRoom(1, length)) {
            return false;
        }
        begin(match, length);
        append(buffer, offset, length);
        return true;
    }

    /** Whether this many messages of up to this length can be begun. */
    public boolean hasRoom(int messages, int maxLength) {
        return !closed && queue.hasRoom(messages, maxLength);
    }

    /** Queues an empty message for which there is room. It can grow until it leaves or another is begun. */
    public void begin(long match, int maxLength) {
        Objects.checkIndex(maxLength, endpoint.settings().fragmentLength() * MessagePacket.MAX_FRAGMENTS + 1);
        queue.begin(match, maxLength);
    }

    /** How many bytes can be appended to the newest message; none if it has left or has other match info. */
    public int spare(long match) {
        return sender.hasUnsent() && queue.match(queue.tail() - 1) == match ? queue.spare() : 0;
    }

    /** Adds at most {@link #spare} bytes to the newest message. */
    public void append(DirectBuffer buffer, int offset, int length) {
        queue.append(buffer, offset, length);
    }

    /** Whether every message has been acknowledged. */
    public boolean isDrained() {
        return closed || queue.head() == queue.tail();
    }

    /** Sends as much as the window allows. Returns how many messages left. */
    public int flush() {
        if (!connected || closed) {
            return 0;
        }
        int count = sender.transmit(endpoint.window());
        outbox.flush();
        return count;
    }

    /** Forgets the session, with whatever it has not delivered. The handler hears nothing more. */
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

    boolean reportsGaps() {
        return reportsGaps;
    }

    int session() {
        return session;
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

    /** Returns whether to answer. If not, the request is repeated, and by then we know whether it is genuine. */
    boolean onConnectRequest(ConnectPacket request) {
        if (isInUse() && handshake.isFromAnotherSession(request)) {
            challenge();
            return false;
        }
        learnFrom(request);
        return true;
    }

    int nextExpected() {
        return receiver.next();
    }

    void onConnectReply(ConnectPacket reply) {
        if (connected || reply.requesterSession() != session) {
            return;
        }
        if (reply.status() == ConnectPacket.BAD_KEY) {
            fail(Cause.BAD_KEY);
        } else if (handshake.isFromAnotherSession(reply) && (isInUse() || !handshake.hasSessionBitsLeft())) {
            fail(Cause.SESSION_ENDED);
        } else if (reply.status() == ConnectPacket.ACCEPTED) {
            learnFrom(reply);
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
        sender.onAck(packet.ack(), nowNs);
        if (!receiver.onPacket(packet, nowNs)) {
            endpoint.count(Event.MALFORMED);
        }
    }

    void onAck(AckPacket packet, long nowNs) {
        sender.onExplicitAck(packet, nowNs);
    }

    void onNack(NackPacket nack) {
        boolean badSession = nack.reason() == NackPacket.BAD_SESSION;
        boolean awaited = sender.isInFlight(nack.seqnum()) || nack.seqnum() == challengeSeqnum;
        if (connected ? (awaited && nack.mayConcern(handshake.remoteSession())) : !badSession) {
            fail(badSession ? Cause.SESSION_ENDED : Cause.ENDPOINT_CLOSED);
        }
    }

    int onTime(long nowNs) {
        int work = 0;
        if (connected) {
            work += flush();
            sender.onTime(nowNs);
            outbox.flush();
        } else if (handshake.requestDelayNs(nowNs) == 0) {
            sendConnectRequest(nowNs);
            work++;
        }
        if (receiver.ackDelayNs(nowNs, endpoint.window()) == 0 && sendAck()) {
            work++;
        }
        return work;
    }

    /** What can be sent now does not count while the sink is full, since the sink wakes its owner when it has room. */
    long idleLimitNs(long nowNs, boolean sinkHasRoom) {
        long timerNs = connected ? sender.idleLimitNs(nowNs) : handshake.requestDelayNs(nowNs);
        if (!sinkHasRoom) {
            return timerNs;
        }
        return connected && sender.canTransmit(endpoint.window())
                ? 0
                : Math.min(timerNs, receiver.ackDelayNs(nowNs, endpoint.window()));
    }

    /** Puts all the frames of a queued message in the outbox, or none. */
    boolean emit(long number, int seqnum, int frames) {
        if (!outbox.hasRoom(frames)) {
            return false;
        }
        int length = queue.length(number);
        int fragmentLength = endpoint.settings().fragmentLength();
        beginMessage(length, seqnum, queue.match(number));
        for (int fragment = 0; fragment < frames; fragment++) {
            int start = fragment * fragmentLength;
            int payloadLength = Math.min(fragmentLength, length - start);
            message.part(length, fragment, payloadLength);
            outbox.add(message.headerLength(), queue.bytes(), queue.offset(number) + start, payloadLength);
        }
        receiver.onPiggybackAckSent();
        return true;
    }

    void countRetransmit() {
        endpoint.count(Event.RETRANSMIT);
    }

    private boolean isInUse() {
        return connected || heardMessage;
    }

    /**
     * A request from another session may be a straggler, so it is not believed. We repeat a seqnum that was acknowledged
     * already, which a live session ignores and any other refuses. Before we are connected, our own request asks.
     */
    private void challenge() {
        if (connected) {
            challengeSeqnum = sender.lastAcknowledged();
            beginMessage(0, challengeSeqnum, 0);
            outbox.send(message.headerLength());
        }
    }

    private void learnFrom(ConnectPacket packet) {
        if (handshake.learnFrom(packet)) {
            receiver.startAt(handshake.firstExpected());
        }
    }

    private void beginMessage(int length, int seqnum, long match) {
        address(message, MessagePacket.typeFor(length));
        message.seqnum(seqnum);
        message.ack(receiver.next());
        message.match(match);
        message.session(handshake.remoteSession());
    }

    private void sendConnectRequest(long nowNs) {
        address(connect, Packet.CONNECT);
        connect.request(endpoint.settings().key());
        connect.destinationIndex(Outbox.INDEX_OF_EVERY_PEER);
        connect.requesterSession(session);
        connect.startSeqnum(receiver.next());
        outbox.send(ConnectPacket.LENGTH);
        handshake.onRequestSent(nowNs);
    }

    private boolean sendAck() {
        address(ack, Packet.TRUC);
        ack.acknowledge(handshake.remoteSession(), receiver.next(), acknum + 1);
        if (reportsGaps && receiver.hasGap()) {
            ack.report(receiver.report());
        }
        if (!outbox.send(ack.isGapReport() ? AckPacket.REPORT_LENGTH : AckPacket.LENGTH)) {
            return false;
        }
        acknum++;
        receiver.onExplicitAckSent();
        return true;
    }

    private void address(EndpointPacket packet, int type) {
        outbox.begin(packet, mac, handshake.ourIndex(), type);
        packet.destinationEndpoint(remoteEndpoint);
        packet.sourceEndpoint(endpoint.settings().number());
    }

    private void fail(Cause cause) {
        close();
        handler().onBroken(cause);
    }
}

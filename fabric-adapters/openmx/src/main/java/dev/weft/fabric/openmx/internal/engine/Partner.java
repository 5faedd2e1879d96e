package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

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
    private static final long FIRST_CONNECT_INTERVAL_NS = MILLISECONDS.toNanos(20);
    private static final long MAX_CONNECT_INTERVAL_NS = MILLISECONDS.toNanos(250);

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
    private int ourIndex = Packet.UNKNOWN_INDEX;
    private int remoteSession;
    private boolean remoteSessionKnown;
    private boolean heardMessage;
    private boolean connected;
    private boolean closed;
    private boolean reportsGaps;
    private long connectIntervalNs;
    private long connectDueNs;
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

    /** Ends this session if the request shows that the other end has begun a new one, and says whether it did. */
    boolean endsOn(ConnectPacket request) {
        boolean ended = isReplacedBy(request) || (connected && !sender.isOfThisSession(request.startSeqnum()));
        if (ended) {
            fail(Cause.SESSION_ENDED);
        }
        return ended;
    }

    /** Returns the start seqnum for the reply. */
    int onConnectRequest(ConnectPacket request) {
        if (!remoteSessionKnown) {
            connectIntervalNs = 0; // it is there now, so connect back without waiting
        }
        learnFrom(request);
        return receiver.next();
    }

    void onConnectReply(ConnectPacket reply) {
        if (connected || reply.requesterSession() != session) {
            return;
        }
        if (reply.status() == ConnectPacket.BAD_KEY) {
            fail(Cause.BAD_KEY);
        } else if (isReplacedBy(reply)) {
            fail(Cause.SESSION_ENDED);
        } else if (reply.status() == ConnectPacket.ACCEPTED) {
            learnFrom(reply);
            sender.startAt(reply.startSeqnum());
            connected = true;
        }
    }

    void onMessage(MessagePacket packet, long nowNs) {
        if (!remoteSessionKnown
                || !Seqnum.sameSession(packet.seqnum(), receiver.next())
                || (connected && !sender.isOfThisSession(packet.ack()))) {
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
        if (connected ? sender.isInFlight(nack.seqnum()) : !badSession) {
            fail(badSession ? Cause.SESSION_ENDED : Cause.ENDPOINT_CLOSED);
        }
    }

    int onTime(long nowNs) {
        int work = 0;
        if (connected) {
            work += flush();
            sender.onTime(nowNs);
            outbox.flush();
        } else if (connectDelayNs(nowNs) == 0) {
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
        long timerNs = connected ? sender.idleLimitNs(nowNs) : connectDelayNs(nowNs);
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
        address(message, MessagePacket.typeFor(length));
        message.seqnum(seqnum);
        message.ack(receiver.next());
        message.match(queue.match(number));
        message.session(remoteSession);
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

    /**
     * A session that has carried nothing outlives a change of the other end's id. Otherwise two ends that each answered
     * a new id with a new id could go on for ever.
     */
    private boolean isReplacedBy(ConnectPacket packet) {
        return (connected || heardMessage) && packet.senderSession() != remoteSession;
    }

    private void learnFrom(ConnectPacket packet) {
        if (remoteSessionKnown && packet.senderSession() != remoteSession) {
            receiver.changeSessionBits();
        }
        remoteSession = packet.senderSession();
        remoteSessionKnown = true;
        ourIndex = packet.destinationIndex();
    }

    private long connectDelayNs(long nowNs) {
        return connectIntervalNs == 0 ? 0 : Math.max(0, connectDueNs - nowNs);
    }

    private void sendConnectRequest(long nowNs) {
        address(connect, Packet.CONNECT);
        connect.request(endpoint.settings().key());
        connect.destinationIndex(Outbox.INDEX_OF_EVERY_PEER);
        connect.requesterSession(session);
        connect.startSeqnum(receiver.next());
        outbox.send(ConnectPacket.LENGTH);
        connectIntervalNs = Math.clamp(2 * connectIntervalNs, FIRST_CONNECT_INTERVAL_NS, MAX_CONNECT_INTERVAL_NS);
        connectDueNs = nowNs + connectIntervalNs;
    }

    private boolean sendAck() {
        address(ack, Packet.TRUC);
        ack.acknowledge(remoteSession, receiver.next(), acknum + 1);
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
        outbox.begin(packet, mac, ourIndex, type);
        packet.destinationEndpoint(remoteEndpoint);
        packet.sourceEndpoint(endpoint.settings().number());
    }

    private void fail(Cause cause) {
        close();
        handler().onBroken(cause);
    }
}

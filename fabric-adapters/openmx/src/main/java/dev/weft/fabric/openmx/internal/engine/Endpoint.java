package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.NackPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The one open endpoint of an interface: it keeps the partners, hands each its packets, and refuses the rest. It never
 * gives up on a silent partner; whoever uses it decides when to.
 */
public final class Endpoint {
    public static final int MAX_PARTNERS = 128;

    /** How many frames the receive ring is taken to hold, here and at every partner. */
    public static final int RING_FRAMES = 2048;

    /** The part of the ring that windows share. The rest is for acks, probes and discovery. */
    private static final int WINDOW_FRAMES = RING_FRAMES * 3 / 4;

    private static final int NO_SESSION = -1;

    private final MessagePacket message = new MessagePacket();
    private final ConnectPacket connect = new ConnectPacket();
    private final ConnectPacket reply = new ConnectPacket();
    private final AckPacket ack = new AckPacket();
    private final NackPacket nack = new NackPacket();
    private final Long2ObjectHashMap<Partner> partnersByAddress = new Long2ObjectHashMap<>();
    private final List<Partner> partners = new ArrayList<>();
    private final ArrayDeque<SendQueue> freeQueues = new ArrayDeque<>();
    private final Settings settings;
    private final Outbox outbox;
    private final FabricCounters counters;
    private final IntSupplier sessionIds;
    private final Function<Partner, PartnerHandler> handlers;
    private final HeldMessages pool;
    private int window;

    /**
     * What an endpoint is.
     *
     * @param mac the address of its interface
     * @param number its number there, below 32
     * @param key what partners must present, and what it presents to them
     * @param fragmentLength the payload of a full medium fragment
     */
    public record Settings(long mac, int number, int key, int fragmentLength) {}

    /**
     * Opens an endpoint.
     *
     * @param sessionIds random numbers
     * @param handlers makes the handler of each new partner, whichever end began
     */
    public Endpoint(
            Settings settings,
            FrameSink sink,
            FabricCounters counters,
            IntSupplier sessionIds,
            Function<Partner, PartnerHandler> handlers) {
        this.settings = settings;
        this.outbox = new Outbox(settings.mac(), sink);
        this.counters = counters;
        this.sessionIds = sessionIds;
        this.handlers = handlers;
        this.pool = new HeldMessages(settings.fragmentLength());
    }

    /** The partner at that address, new if there was none, or null if there are too many. */
    public @Nullable Partner connect(long mac, int remoteEndpoint) {
        Partner partner = find(mac, remoteEndpoint);
        if (partner != null || partners.size() == MAX_PARTNERS) {
            return partner;
        }
        SendQueue queue = freeQueues.isEmpty() ? new SendQueue() : freeQueues.removeLast();
        queue.clear();
        partner = new Partner(this, mac, remoteEndpoint, newSessionId(), queue, pool);
        partnersByAddress.put(address(mac, remoteEndpoint), partner);
        partners.add(partner);
        shareRing();
        partner.handler(handlers.apply(partner));
        return partner;
    }

    /** Takes a packet that is addressed to this interface and is not about discovery. */
    public void onPacket(Packet packet, long nowNs) {
        switch (packet.type()) {
            case Packet.TINY, Packet.SMALL, Packet.MEDIUM -> {
                if (read(message, packet)) {
                    onMessage(nowNs);
                }
            }
            case Packet.TRUC -> {
                if (read(ack, packet)) {
                    onAck(nowNs);
                }
            }
            case Packet.CONNECT -> {
                if (read(connect, packet)) {
                    onConnect();
                }
            }
            case Packet.NACK_LIB -> {
                if (read(nack, packet)) {
                    onNack();
                }
            }
            default -> count(Event.MALFORMED);
        }
    }

    /** Sends whatever is due, and calls no handler. Returns the amount of work done. */
    public int onTime(long nowNs) {
        int work = 0;
        for (int i = 0; i < partners.size(); i++) {
            work += partners.get(i).onTime(nowNs);
        }
        return work;
    }

    /** How long {@link #onTime} can wait, if no packet arrives and the sink's room stays as it is. */
    public long idleLimitNs(long nowNs) {
        boolean sinkHasRoom = outbox.hasRoom(MessagePacket.MAX_FRAGMENTS);
        long limitNs = Long.MAX_VALUE;
        for (int i = 0; i < partners.size(); i++) {
            limitNs = Math.min(limitNs, partners.get(i).idleLimitNs(nowNs, sinkHasRoom));
        }
        return limitNs;
    }

    Settings settings() {
        return settings;
    }

    Outbox outbox() {
        return outbox;
    }

    /** How many frames may be in flight to one partner. */
    int window() {
        return window;
    }

    void count(Event event) {
        counters.increment(event);
    }

    void remove(Partner partner, SendQueue queue) {
        partnersByAddress.remove(address(partner.mac(), partner.remoteEndpoint()));
        partners.remove(partner);
        freeQueues.addLast(queue);
        shareRing();
    }

    /** No window is advertised. In a full mesh each end has as many partners as we do, and so we know our share. */
    private void shareRing() {
        window = Math.min(Receiver.EARLY_RANGE, WINDOW_FRAMES / Math.max(1, partners.size()));
    }

    private boolean read(Packet view, Packet packet) {
        view.wrap(packet);
        if (view.isWellFormed()) {
            return true;
        }
        count(Event.MALFORMED);
        return false;
    }

    private void onMessage(long nowNs) {
        if (refuseIfNotOpen(message, message.seqnum())) {
            return;
        }
        Partner partner = find(message.source(), message.sourceEndpoint());
        if (partner != null && partner.isAddressedBy(message)) {
            partner.onMessage(message, nowNs);
        } else {
            beginNack(message, message.seqnum(), NackPacket.BAD_SESSION);
            nack.refusedSession(message.session());
            outbox.send(NackPacket.LENGTH_WITH_SESSION);
        }
    }

    private void onAck(long nowNs) {
        Partner partner = find(ack.source(), ack.sourceEndpoint());
        if (partner != null && ack.destinationEndpoint() == settings.number() && partner.session() == ack.session()) {
            partner.onAck(ack, nowNs);
        }
    }

    private void onNack() {
        Partner partner = find(nack.source(), nack.refusingEndpoint());
        if (partner != null && nack.refusedEndpoint() == settings.number()) {
            partner.onNack(nack);
        }
    }

    private void onConnect() {
        if (refuseIfNotOpen(connect, 0)) {
            return;
        }
        Partner known = find(connect.source(), connect.sourceEndpoint());
        if (connect.isReply()) {
            if (known != null) {
                known.onConnectReply(connect);
            }
        } else if (connect.key() != settings.key()) {
            answer(newSessionId(), Seqnum.FIRST, ConnectPacket.BAD_KEY);
        } else {
            Partner partner = known == null || known.endsOn(connect)
                    ? connect(connect.source(), connect.sourceEndpoint())
                    : known;
            if (partner == null) {
                count(Event.REFUSED);
            } else if (partner.onConnectRequest(connect)) {
                answer(partner.session(), partner.nextExpected(), ConnectPacket.ACCEPTED);
            }
        }
    }

    private void answer(int session, int startSeqnum, int status) {
        outbox.begin(reply, connect.source(), connect.destinationIndex(), Packet.CONNECT);
        reply.destinationEndpoint(connect.sourceEndpoint());
        reply.sourceEndpoint(settings.number());
        reply.reply(session, status);
        reply.destinationIndex(Outbox.INDEX_OF_EVERY_PEER);
        reply.requesterSession(connect.requesterSession());
        reply.startSeqnum(startSeqnum);
        reply.connectSeqnum(connect.connectSeqnum());
        outbox.send(ConnectPacket.LENGTH);
    }

    private boolean refuseIfNotOpen(EndpointPacket packet, int seqnum) {
        int number = packet.destinationEndpoint();
        if (number == settings.number()) {
            return false;
        }
        boolean exists = number < EndpointPacket.ENDPOINTS;
        beginNack(packet, seqnum, exists ? NackPacket.ENDPOINT_CLOSED : NackPacket.BAD_ENDPOINT);
        outbox.send(NackPacket.LENGTH);
        return true;
    }

    private void beginNack(EndpointPacket packet, int seqnum, int reason) {
        outbox.begin(nack, packet.source(), Packet.UNKNOWN_INDEX, Packet.NACK_LIB);
        nack.refuse(packet.destinationEndpoint(), packet.sourceEndpoint(), seqnum, reason);
    }

    private int newSessionId() {
        int id = sessionIds.getAsInt();
        return id == NO_SESSION ? 0 : id;
    }

    private @Nullable Partner find(long mac, int remoteEndpoint) {
        return partnersByAddress.get(address(mac, remoteEndpoint));
    }

    private static long address(long mac, int endpoint) {
        return (long) endpoint << 48 | mac;
    }
}

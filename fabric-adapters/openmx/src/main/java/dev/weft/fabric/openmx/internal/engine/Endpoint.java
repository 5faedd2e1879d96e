package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.NackPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.PullAnswerPacket;
import dev.weft.fabric.openmx.internal.wire.PullNackPacket;
import dev.weft.fabric.openmx.internal.wire.PullReplyPacket;
import dev.weft.fabric.openmx.internal.wire.PullRequestPacket;
import dev.weft.fabric.openmx.internal.wire.Seal;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One open endpoint: it keeps the partners, hands each its packets, and refuses the rest. It never gives up on a silent
 * partner; whoever uses it decides when to.
 */
public final class Endpoint {
    public static final int MAX_PARTNERS = 1024;

    /** How many frames the receive ring is taken to hold, here and at every partner. */
    public static final int RING_FRAMES = 2048;

    /** The part of the ring that windows share. The rest is for acks, probes and discovery. */
    private static final int WINDOW_FRAMES = RING_FRAMES * 3 / 4;

    /** Up to so many partners are all visited in each cycle, and all taken to be sending at once. */
    private static final int FEW_PARTNERS = 12;

    private static final int NO_SESSION = -1;

    private final MessagePacket message = new MessagePacket();
    private final ConnectPacket connect = new ConnectPacket();
    private final ConnectPacket reply = new ConnectPacket();
    private final AckPacket ack = new AckPacket();
    private final NackPacket nack = new NackPacket();
    private final PullRequestPacket pullRequest = new PullRequestPacket();
    private final PullReplyPacket pullReply = new PullReplyPacket();
    private final PullNackPacket pullNack = new PullNackPacket();
    private final Seal seal = new Seal();
    private final Long2ObjectHashMap<Partner> partnersByAddress = new Long2ObjectHashMap<>();

    /** Those that may have work or a timer. */
    private final List<Partner> awake = new ArrayList<>();

    private final ArrayDeque<SendQueue> freeQueues = new ArrayDeque<>();
    private final Place place;
    private final Settings settings;
    private final Outbox outbox;
    private final Refusals refusals;
    private final FabricCounters counters;
    private final IntSupplier sessionIds;
    private final Function<Partner, PartnerHandler> handlers;
    private final HeldMessages pool;
    private int share;

    /**
     * How an endpoint talks.
     *
     * @param key what partners must present
     * @param sizes those to use with real nodes, and the most to agree to with Weft
     * @param sealed whether every packet must have a {@link Seal}, which rules out real nodes and rendezvous
     * @param firstSeqnum what new partners are told to start with
     */
    public record Settings(int key, Sizes sizes, boolean sealed, int firstSeqnum) {
        public Settings(int key, Sizes sizes, boolean sealed) {
            this(key, sizes, sealed, Seqnum.FIRST);
        }
    }

    /**
     * Opens an endpoint.
     *
     * @param sessionIds random numbers
     * @param handlers makes the handler of each new partner, whichever end began
     */
    public Endpoint(
            Place place,
            Settings settings,
            FabricCounters counters,
            IntSupplier sessionIds,
            Function<Partner, PartnerHandler> handlers) {
        this.place = place;
        this.settings = settings;
        this.counters = counters;
        this.sessionIds = sessionIds;
        this.handlers = handlers;
        outbox = new Outbox(place.mac(), place.sink());
        refusals = new Refusals(outbox);
        pool = new HeldMessages(settings.sizes());
    }

    /** The partner at that address, new if there was none, or null if there are too many. */
    public @Nullable Partner connect(long mac, int remoteEndpoint, int key) {
        Partner partner = findOrAdd(mac, remoteEndpoint);
        if (partner != null) {
            partner.dial(key);
        }
        return partner;
    }

    /** Takes a packet that is addressed to this interface and is not about discovery. */
    void onPacket(Packet packet, long nowNs) {
        Packet view = viewFor(packet.type());
        if (view != null) {
            view.wrap(packet);
        }
        if (view == null || !view.isWellFormed()) {
            count(Event.MALFORMED);
        } else if (view instanceof EndpointPacket addressed) {
            onAddressed(addressed, nowNs);
        } else if (view instanceof PullAnswerPacket answer) {
            onPullAnswer(answer, nowNs);
        } else {
            onNack();
        }
    }

    /** Does whatever is due. Returns the amount of work done. */
    int onTime(long nowNs) {
        int work = 0;
        // A partner that ends meanwhile makes another miss this turn, which is why that counts as work.
        int count = partnersByAddress.size();
        for (int i = 0; i < awake.size(); i++) {
            work += awake.get(i).onTime(nowNs);
        }
        outbox.flush();
        if (count > FEW_PARTNERS) {
            awake.removeIf(partner -> partner.trySleep(nowNs));
        }
        return count == partnersByAddress.size() ? work : work + 1;
    }

    /** How long {@link #onTime} can wait, if no packet arrives and the sink's room stays as it is. */
    long idleLimitNs(long nowNs) {
        boolean sinkHasRoom = outbox.hasRoom(MessagePacket.MAX_FRAGMENTS);
        long limitNs = Long.MAX_VALUE;
        for (int i = 0; i < awake.size(); i++) {
            limitNs = Math.min(limitNs, awake.get(i).idleLimitNs(nowNs, sinkHasRoom));
        }
        return limitNs;
    }

    int number() {
        return place.endpoint();
    }

    Settings settings() {
        return settings;
    }

    Outbox outbox() {
        return outbox;
    }

    /** How many frames may be in flight between us and one partner. */
    int share() {
        return share;
    }

    void count(Event event) {
        counters.increment(event);
    }

    void onAwake(Partner partner) {
        awake.add(partner);
    }

    void remove(Partner partner, SendQueue queue) {
        outbox.flush(); // it may be reading from the queue
        partnersByAddress.remove(address(partner.mac(), partner.remoteEndpoint()));
        awake.remove(partner);
        freeQueues.addLast(queue);
        shareRing();
    }

    private @Nullable Partner findOrAdd(long mac, int remoteEndpoint) {
        Partner partner = find(mac, remoteEndpoint);
        if (partner != null || partnersByAddress.size() == MAX_PARTNERS) {
            return partner;
        }
        SendQueue queue = freeQueues.isEmpty() ? new SendQueue(outbox::flush) : freeQueues.removeLast();
        queue.clear();
        partner = new Partner(this, mac, remoteEndpoint, newSessionId(), queue, pool);
        partnersByAddress.put(address(mac, remoteEndpoint), partner);
        partner.wake();
        shareRing();
        partner.handler(handlers.apply(partner));
        return partner;
    }

    /** No window is advertised. In a full mesh each end has as many partners as we do, and so we know our share. In a large one few send at once, and otherwise loss narrows their windows. */
    private void shareRing() {
        share = Math.min(Scoreboard.RANGE, WINDOW_FRAMES / Math.clamp(partnersByAddress.size(), 1, FEW_PARTNERS));
    }

    private @Nullable Packet viewFor(int type) {
        return switch (type) {
            case Packet.TINY, Packet.SMALL, Packet.MEDIUM, Packet.RNDV, Packet.NOTIFY -> message;
            case Packet.TRUC -> ack;
            case Packet.CONNECT -> connect;
            case Packet.PULL_REQUEST -> pullRequest;
            case Packet.PULL_REPLY -> pullReply;
            case Packet.NACK_LIB -> nack;
            case Packet.NACK_MCP -> pullNack;
            default -> null;
        };
    }

    private void onAddressed(EndpointPacket packet, long nowNs) {
        int destination = packet.destinationEndpoint();
        if (destination != number()) {
            if (place.neighbours().mustRefuseFor(destination)) {
                refusals.refuse(packet, Refusals.reasonForClosed(destination), Packet.UNKNOWN_INDEX);
            }
            return;
        }
        Partner partner = find(packet.source(), packet.sourceEndpoint());
        if (packet.type() == Packet.CONNECT) {
            onConnect(partner);
        } else if (settings.sealed() && !seal.isIntact(packet)) {
            count(Event.DAMAGED);
        } else if (packet.type() == Packet.TRUC) {
            if (partner != null && partner.session() == ack.session()) {
                partner.onAck(ack, nowNs);
            }
        } else if (packet.type() == Packet.PULL_REQUEST) {
            if (partner == null || partner.session() != pullRequest.session()) {
                refuse(packet, NackPacket.BAD_SESSION, partner);
            } else if (!partner.onPullRequest(pullRequest)) {
                refuse(packet, PullNackPacket.BAD_REGION, partner);
            }
        } else if (partner != null && partner.isAddressedBy(message)) {
            partner.onMessage(message, nowNs);
        } else {
            refuse(packet, NackPacket.BAD_SESSION, partner);
        }
    }

    private void refuse(EndpointPacket packet, int reason, @Nullable Partner partner) {
        refusals.refuse(packet, reason, partner == null ? Packet.UNKNOWN_INDEX : partner.ourIndex());
    }

    private void onPullAnswer(PullAnswerPacket answer, long nowNs) {
        Partner partner = find(answer.source(), answer.ownerEndpoint());
        if (partner == null || answer.magic() != PullAnswerPacket.magicOf(number(), partner.remoteEndpoint())) {
            return;
        }
        if (answer.type() == Packet.PULL_REPLY) {
            partner.onPullReply(pullReply, nowNs);
        } else {
            partner.onPullNack(pullNack);
        }
    }

    private void onNack() {
        Partner partner = find(nack.source(), nack.refusingEndpoint());
        if (partner == null || nack.refusedEndpoint() != number()) {
            return;
        }
        // Until we are connected, it may be a real node that has no such endpoint.
        if (settings.sealed() && partner.isConnected() && !seal.isIntact(nack)) {
            count(Event.DAMAGED);
        } else {
            partner.onNack(nack);
        }
    }

    private void onConnect(@Nullable Partner known) {
        Sizes sizes = connect.isMarked() && seal.isIntact(connect) ? connect.sizes() : null;
        boolean refusal =
                connect.isReply() ? connect.status() == ConnectPacket.BAD_KEY : connect.key() != settings.key();
        if (settings.sealed() && sizes == null && (connect.isMarked() || !refusal)) {
            count(Event.DAMAGED);
        } else if (connect.isReply()) {
            if (known != null) {
                known.onConnectReply(connect, sizes);
            }
        } else if (refusal && (known == null || !known.isFrom(connect))) {
            answer(newSessionId(), settings.firstSeqnum(), ConnectPacket.BAD_KEY);
        } else {
            Partner partner = known == null || known.endsOn(connect)
                    ? findOrAdd(connect.source(), connect.sourceEndpoint())
                    : known;
            if (partner == null) {
                count(Event.REFUSED);
            } else if (partner.onConnectRequest(connect, sizes)) {
                answer(partner.session(), partner.nextExpected(), ConnectPacket.ACCEPTED);
            }
        }
    }

    private void answer(int session, int startSeqnum, int status) {
        outbox.begin(reply, connect.source(), connect.destinationIndex(), Packet.CONNECT);
        reply.destinationEndpoint(connect.sourceEndpoint());
        reply.sourceEndpoint(number());
        reply.reply(session, status);
        reply.destinationIndex(Outbox.INDEX_OF_EVERY_PEER);
        reply.requesterSession(connect.requesterSession());
        reply.startSeqnum(startSeqnum);
        reply.connectSeqnum(connect.connectSeqnum());
        reply.sizes(settings.sizes());
        outbox.send(reply, true);
    }

    private int newSessionId() {
        int id = sessionIds.getAsInt();
        return id == NO_SESSION ? 0 : id;
    }

    /** It is woken, since it is about to be given a packet or dialled. */
    private @Nullable Partner find(long mac, int remoteEndpoint) {
        Partner partner = partnersByAddress.get(address(mac, remoteEndpoint));
        if (partner != null) {
            partner.wake();
        }
        return partner;
    }

    private static long address(long mac, int endpoint) {
        return (long) endpoint << 48 | mac;
    }
}

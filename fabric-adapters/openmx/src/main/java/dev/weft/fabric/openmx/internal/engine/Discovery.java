package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.engine.KnownPeer.Broker;
import dev.weft.fabric.openmx.internal.wire.Announcement;
import dev.weft.fabric.openmx.internal.wire.HostPacket;
import dev.weft.fabric.openmx.internal.wire.Mac;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seal;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Announces one interface, answers queries for its name, and asks the name of every node that announces itself. Every
 * process on an interface does so by itself, so that none depends on another.
 */
public final class Discovery {
    public static final int MAX_PEERS = 1024;

    private static final int BURST = 8;

    // Every node answers a newcomer, and every node hears each answer.
    private static final int CROWD = 16;
    private static final int BURST_IN_A_CROWD = 2;

    private static final long BURST_INTERVAL_NS = MILLISECONDS.toNanos(100);
    private static final long STEADY_INTERVAL_NS = SECONDS.toNanos(2);

    /** Keeps a crowd of newcomers from drawing a broadcast each. */
    private static final long MIN_INTERVAL_NS = MILLISECONDS.toNanos(10);

    /** Longer than the three minutes between a real node's announcements. */
    private static final long FORGET_AFTER_NS = MINUTES.toNanos(4);

    /** What a real node's queries start with. */
    private static final int MAGIC = 0x13052008;

    private final Announcement heard = new Announcement();
    private final Announcement own = new Announcement();
    private final HostPacket received = new HostPacket();
    private final HostPacket sent = new HostPacket();
    private final Seal seal = new Seal();
    private final Map<Long, KnownPeer> peers = new LinkedHashMap<>();
    private final Place place;
    private final int incarnation;
    private final Outbox outbox;
    private final FabricCounters counters;
    private final Listener listener;
    private String name;
    private boolean isBroker;
    private int serial;
    private int burstLeft = BURST;
    private int firstBurstLeft = BURST;
    private long lastRoundNs;
    private long intervalNs;

    /** Hears of other nodes. */
    public interface Listener {
        /** A Weft broker is new or has restarted. */
        default void onBroker(long mac, int endpoint) {}

        /** A node has told its name. */
        default void onName() {}
    }

    /**
     * Starts with the first call of {@link #onTime}.
     *
     * @param incarnation a random number, by which others notice a restart
     */
    public Discovery(Place place, String name, int incarnation, FabricCounters counters, Listener listener) {
        this.place = place;
        this.name = name;
        this.incarnation = incarnation;
        this.counters = counters;
        this.listener = listener;
        serial = incarnation;
        outbox = new Outbox(place.mac(), place.sink());
    }

    /** Announces from now on that a Weft broker of this name listens at our endpoint. */
    public void becomeBroker(String name) {
        this.name = name;
        isBroker = true;
        burstLeft = BURST;
        intervalNs = 0;
    }

    /** In the order in which they were first heard. */
    public Collection<KnownPeer> peers() {
        return Collections.unmodifiableCollection(peers.values());
    }

    /** Asks every peer for its names again, since one of several answers may have been lost. */
    public void queryAll() {
        peers.values().forEach(this::query);
    }

    static boolean handles(int type) {
        return type == Packet.RAW || type == Packet.HOST_QUERY || type == Packet.HOST_REPLY;
    }

    /** Takes a packet of a type that it {@link #handles}. */
    void onPacket(Packet packet, long nowNs) {
        Packet view = packet.type() == Packet.RAW ? heard : received;
        view.wrap(packet);
        if (!view.isWellFormed()) {
            counters.increment(Event.MALFORMED);
        } else if (packet.type() == Packet.HOST_QUERY) {
            onQuery(nowNs);
        } else if (packet.type() == Packet.HOST_REPLY) {
            onReply(nowNs);
        } else if (heard.isFromBroker() && !seal.isIntact(heard)) {
            counters.increment(Event.DAMAGED);
        } else {
            onAnnouncement(nowNs);
        }
    }

    /** Announces and repeats queries, if it is time. Returns the amount of work done. */
    int onTime(long nowNs) {
        if (idleLimitNs(nowNs) > 0) {
            return 0;
        }
        announce();
        peers.values().removeIf(peer -> nowNs - peer.heardNs > FORGET_AFTER_NS);
        for (KnownPeer peer : peers.values()) {
            if (peer.queriesLeft > 0 && lacksName(peer)) {
                peer.queriesLeft--;
                query(peer);
            }
        }
        burstLeft = Math.max(0, burstLeft - 1);
        lastRoundNs = nowNs;
        intervalNs = burstLeft > 0 ? BURST_INTERVAL_NS : STEADY_INTERVAL_NS;
        return 1;
    }

    long idleLimitNs(long nowNs) {
        return intervalNs == 0 ? 0 : Math.max(0, lastRoundNs + intervalNs - nowNs);
    }

    private void announce() {
        // A real daemon takes each change of serial for a restart. So once a process has made itself known, it uses one
        // that all on its interface arrive at.
        if (firstBurstLeft > 0) {
            firstBurstLeft--;
        } else if (place.neighbours().exist()) {
            serial = Long.hashCode(place.mac());
        }
        outbox.begin(own, Mac.BROADCAST, 0, Packet.RAW);
        own.nicId(place.mac());
        own.serial(serial);
        if (isBroker) {
            own.broker(place.endpoint(), incarnation);
        }
        outbox.send(own, isBroker, Announcement.LENGTH);
    }

    private void onAnnouncement(long nowNs) {
        long mac = heard.nicId();
        boolean isOwn =
                heard.isFromBroker() ? heard.brokerEndpoint() == place.endpoint() : heard.serial() == incarnation;
        KnownPeer peer = mac == place.mac() && isOwn ? null : findOrAdd(mac, nowNs);
        if (peer == null) {
            return;
        }
        boolean newBroker = heard.isFromBroker() && isNewBroker(peer, nowNs);
        if (newBroker || !peer.announced || peer.serial != heard.serial()) {
            peer.announced = true;
            peer.serial = heard.serial();
            peer.named = false;
            peer.queriesLeft = BURST;
            burstLeft = Math.max(burstLeft, peers.size() > CROWD ? BURST_IN_A_CROWD : BURST);
            intervalNs = Math.min(intervalNs, MIN_INTERVAL_NS);
        } else if (!peer.named) {
            query(peer);
        }
        if (newBroker) {
            listener.onBroker(mac, heard.brokerEndpoint());
        }
    }

    private boolean isNewBroker(KnownPeer peer, long nowNs) {
        Broker broker = peer.brokers.get(heard.brokerEndpoint());
        boolean isNew = broker == null || broker.incarnation != heard.incarnation();
        if (broker == null || isNew) {
            broker = new Broker(heard.brokerEndpoint(), heard.incarnation());
            peer.brokers.put(broker.endpoint, broker);
        }
        broker.heardNs = nowNs;
        return isNew;
    }

    private static boolean lacksName(KnownPeer peer) {
        return !peer.named || peer.brokers.values().stream().anyMatch(broker -> broker.name.isEmpty());
    }

    private @Nullable KnownPeer findOrAdd(long mac, long nowNs) {
        KnownPeer peer = peers.get(mac);
        if (peer == null) {
            if (peers.size() == MAX_PEERS) {
                counters.increment(Event.REFUSED);
                return null;
            }
            peer = new KnownPeer(mac);
            peer.queriesLeft = BURST;
            peers.put(mac, peer);
        }
        peer.heardNs = nowNs;
        return peer;
    }

    private void query(KnownPeer peer) {
        outbox.begin(sent, peer.mac, Packet.UNKNOWN_INDEX, Packet.HOST_QUERY);
        sent.destinationIndex(Outbox.INDEX_OF_EVERY_PEER);
        sent.magic(MAGIC);
        outbox.send(sent, false);
    }

    /** The querier becomes a peer, since a real node with a static table never announces itself. */
    private void onQuery(long nowNs) {
        findOrAdd(received.source(), nowNs);
        outbox.begin(sent, received.source(), received.destinationIndex(), Packet.HOST_REPLY);
        sent.destinationIndex(Outbox.INDEX_OF_EVERY_PEER);
        sent.magic(received.magic());
        sent.name(name);
        if (isBroker) {
            sent.broker(place.endpoint());
        }
        // As long as a real node's.
        outbox.send(sent, false, Packet.MIN_FRAME_LENGTH + sent.length() - HostPacket.HEADER_LENGTH);
    }

    private void onReply(long nowNs) {
        KnownPeer peer = peers.get(received.source());
        if (peer == null || received.magic() != MAGIC || (peer.mac == place.mac() && isOwnReply())) {
            return;
        }
        peer.heardNs = nowNs;
        peer.onName(received.name(), received.brokerEndpoint());
        listener.onName();
    }

    private boolean isOwnReply() {
        return received.brokerEndpoint() == (isBroker ? place.endpoint() : -1)
                && received.name().equals(name);
    }
}

package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.wire.Announcement;
import dev.weft.fabric.openmx.internal.wire.HostPacket;
import dev.weft.fabric.openmx.internal.wire.Mac;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;

/** Announces one interface, answers queries for its name, and asks the name of every node that announces itself. */
public final class Discovery {
    public static final int MAX_PEERS = 1024;

    private static final int BURST = 8;
    private static final long BURST_INTERVAL_NS = MILLISECONDS.toNanos(100);
    private static final long STEADY_INTERVAL_NS = SECONDS.toNanos(2);

    /** Keeps a crowd of newcomers from drawing a broadcast each. */
    private static final long MIN_INTERVAL_NS = MILLISECONDS.toNanos(10);

    /** Longer than the three minutes between a real node's announcements. */
    private static final long FORGET_AFTER_NS = MINUTES.toNanos(4);

    private final Announcement announcement = new Announcement();
    private final HostPacket received = new HostPacket();
    private final HostPacket sent = new HostPacket();
    private final Long2ObjectHashMap<Peer> peers = new Long2ObjectHashMap<>();
    private final List<Peer> toQuery = new ArrayList<>();
    private final long mac;
    private final String name;
    private final int serial;
    private final Outbox outbox;
    private final FabricCounters counters;
    private final Listener listener;
    private int burstLeft = BURST;
    private boolean started;
    private long lastRoundNs;
    private long intervalNs;

    /** Hears of other nodes. */
    @FunctionalInterface
    public interface Listener {
        /** A node is new or has restarted, and has told its name. */
        void onPeer(long mac, String name);
    }

    private static final class Peer {
        final long mac;
        int serial;
        boolean named;
        int queriesLeft;
        long heardNs;

        Peer(long mac) {
            this.mac = mac;
        }
    }

    /**
     * Starts with the first call of {@link #onTime}.
     *
     * @param serial a random number, by which others notice a restart
     */
    public Discovery(long mac, String name, int serial, FrameSink sink, FabricCounters counters, Listener listener) {
        this.mac = mac;
        this.name = name;
        this.serial = serial;
        this.outbox = new Outbox(mac, sink);
        this.counters = counters;
        this.listener = listener;
    }

    public static boolean handles(int type) {
        return type == Packet.RAW || type == Packet.HOST_QUERY || type == Packet.HOST_REPLY;
    }

    /** Takes a packet of a type that it {@link #handles}. */
    public void onPacket(Packet packet, long nowNs) {
        Packet view = packet.type() == Packet.RAW ? announcement : received;
        view.wrap(packet);
        if (!view.isWellFormed()) {
            counters.increment(Event.MALFORMED);
        } else if (packet.type() == Packet.RAW) {
            onAnnouncement(announcement.nicId(), announcement.serial(), nowNs);
        } else if (packet.type() == Packet.HOST_QUERY) {
            onQuery();
        } else {
            onReply();
        }
    }

    /** Announces and repeats queries, if it is time. Returns the amount of work done. */
    public int onTime(long nowNs) {
        if (idleLimitNs(nowNs) > 0) {
            return 0;
        }
        outbox.begin(announcement, Mac.BROADCAST, 0, Packet.RAW);
        announcement.nicId(mac);
        announcement.serial(serial);
        outbox.send(Announcement.LENGTH);
        toQuery.removeIf(peer -> peer.named || peer.queriesLeft == 0);
        for (Peer peer : toQuery) {
            peer.queriesLeft--;
            query(peer);
        }
        burstLeft = Math.max(0, burstLeft - 1);
        started = true;
        lastRoundNs = nowNs;
        intervalNs = burstLeft > 0 ? BURST_INTERVAL_NS : STEADY_INTERVAL_NS;
        return 1;
    }

    public long idleLimitNs(long nowNs) {
        return started ? Math.max(0, lastRoundNs + intervalNs - nowNs) : 0;
    }

    private void onAnnouncement(long peerMac, int peerSerial, long nowNs) {
        if (peerMac == mac) {
            return;
        }
        Peer peer = peers.get(peerMac);
        boolean isNew = peer == null || peer.serial != peerSerial;
        if (peer == null) {
            if (!makeRoom(nowNs)) {
                counters.increment(Event.REFUSED);
                return;
            }
            peer = new Peer(peerMac);
            peers.put(peerMac, peer);
        }
        peer.heardNs = nowNs;
        if (isNew) {
            peer.serial = peerSerial;
            peer.named = false;
            peer.queriesLeft = BURST;
            if (!toQuery.contains(peer)) {
                toQuery.add(peer);
            }
            burstLeft = BURST;
            intervalNs = MIN_INTERVAL_NS;
        } else if (!peer.named) {
            query(peer);
        }
    }

    private boolean makeRoom(long nowNs) {
        if (peers.size() == MAX_PEERS) {
            peers.values().removeIf(peer -> nowNs - peer.heardNs > FORGET_AFTER_NS);
        }
        return peers.size() < MAX_PEERS;
    }

    private void query(Peer peer) {
        outbox.begin(sent, peer.mac, Packet.UNKNOWN_INDEX, Packet.HOST_QUERY);
        sent.destinationIndex(Outbox.INDEX_OF_EVERY_PEER);
        sent.magic(serial);
        outbox.send(sent.length());
    }

    private void onQuery() {
        outbox.begin(sent, received.source(), received.destinationIndex(), Packet.HOST_REPLY);
        sent.destinationIndex(Outbox.INDEX_OF_EVERY_PEER);
        sent.magic(received.magic());
        sent.name(name);
        outbox.send(sent.length());
    }

    private void onReply() {
        Peer peer = peers.get(received.source());
        if (peer != null && !peer.named && received.magic() == serial) {
            peer.named = true;
            listener.onPeer(peer.mac, received.name());
        }
    }
}

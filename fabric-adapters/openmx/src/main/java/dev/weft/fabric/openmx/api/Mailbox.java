package dev.weft.fabric.openmx.api;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.engine.Discovery;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.engine.Node;
import dev.weft.fabric.openmx.internal.engine.Partner;
import dev.weft.fabric.openmx.internal.engine.Place;
import dev.weft.fabric.openmx.internal.engine.Tenant;
import dev.weft.fabric.openmx.internal.engine.Ticker;
import dev.weft.fabric.openmx.internal.wire.Mac;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** An {@link MxEndpoint} without its socket and its waiting. It takes frames and time as arguments. */
final class Mailbox implements Tenant {
    private final FabricCounters counters = new FabricCounters();
    private final List<Session> sessions = new ArrayList<>();
    private final Ticker ticker = new Ticker();
    private final MxOptions options;
    private final RandomGenerator random;
    private final int firstSeqnum;
    private final Matcher matcher;
    private @Nullable Node node;

    Mailbox(MxOptions options, RandomGenerator random, int firstSeqnum) {
        this.options = options;
        this.random = random;
        this.firstSeqnum = firstSeqnum;
        matcher = new Matcher(options.unexpectedLimit());
    }

    @Override
    public Node onAttached(Place place) {
        var settings = new Endpoint.Settings(options.key(), options.sizesOn(place.mtu()), false, firstSeqnum);
        node = new Node(
                place,
                new Endpoint(place, settings, counters, random::nextInt, this::newSession),
                new Discovery(place, options.name(), random.nextInt(), counters, new Discovery.Listener() {}),
                counters);
        return node;
    }

    @Override
    public void onDetached(String reason) {
        endSessions(reason + " Connect again when it is back.");
        node = null;
    }

    @Override
    public int onTime(long nowNs) {
        if (ticker.hasTicked(nowNs)) {
            boolean crowded = sessions.size() == Endpoint.MAX_PARTNERS;
            for (int i = sessions.size() - 1; i >= 0; i--) {
                sessions.get(i).onTick(crowded);
            }
        }
        int work = 0;
        for (int i = 0; i < sessions.size(); i++) {
            work += sessions.get(i).advance();
        }
        return node == null ? work : work + node.onTime(nowNs);
    }

    @Override
    public long idleLimitNs(long nowNs) {
        return Math.min(ticker.idleLimitNs(nowNs), node == null ? Long.MAX_VALUE : node.idleLimitNs(nowNs));
    }

    MxOptions options() {
        return options;
    }

    FabricCounters counters() {
        return counters;
    }

    Matcher matcher() {
        return matcher;
    }

    Node node() {
        if (node == null) {
            throw new FabricException(
                    "Interface " + Text.quoted(options.interfaceName()) + " is gone. Try again when it is back.");
        }
        return node;
    }

    List<MxPeer> peers(long nowNs) {
        return node().discovery().peers().stream()
                .map(peer -> new MxPeer(
                        Mac.format(peer.mac()),
                        peer.names(),
                        peer.brokers().stream()
                                .map(broker -> new MxPeer.Broker(broker.endpoint(), broker.name()))
                                .toList(),
                        Duration.ofNanos(nowNs - peer.heardNs())))
                .toList();
    }

    /** The session with that endpoint, begun if there was none. */
    Session connect(long mac, int endpoint, int key) {
        Place own = node().place();
        if (mac == own.mac() && endpoint == own.endpoint()) {
            throw new FabricException(
                    "Endpoint " + endpoint + " at " + Mac.format(mac) + " is this one. Name another.");
        }
        Partner partner = node().endpoint().connect(mac, endpoint, key);
        if (partner == null) {
            throw new FabricException("An endpoint has " + Endpoint.MAX_PARTNERS
                    + " connections at most. Close one, or open another endpoint.");
        }
        return (Session) partner.handler();
    }

    MxRequest send(MxConnection to, long match, ByteBuffer data, boolean synchronous, MxRequest request) {
        var session = (Session) to;
        if (!session.belongsTo(this)) {
            throw new IllegalArgumentException("That connection is another endpoint's. Send through that one.");
        }
        if (!session.isOpen()) {
            throw new FabricException(session.failure().orElseThrow());
        }
        request.begin(data, match, 0);
        request.synchronous = synchronous;
        session.send(request);
        return request;
    }

    MxRequest receive(long match, long mask, ByteBuffer into, MxRequest request) {
        requireMatchable(match, mask);
        if (into.isReadOnly()) {
            throw new IllegalArgumentException("The buffer is read-only. Receive into one that can be written.");
        }
        request.begin(into, match, mask);
        matcher.receive(request);
        return request;
    }

    static void requireMatchable(long match, long mask) {
        if ((match & ~mask) != 0) {
            throw new IllegalArgumentException(
                    "Match info %#x has bits outside mask %#x, so nothing could match. Clear them."
                            .formatted(match, mask));
        }
    }

    void acknowledgeNow() {
        for (int i = 0; i < sessions.size(); i++) {
            sessions.get(i).acknowledgeNow();
        }
    }

    boolean isDrained() {
        return sessions.stream().allMatch(Session::isDrained);
    }

    /** Returns how many sends it fails. */
    int endSessions(String reason) {
        return List.copyOf(sessions).stream()
                .mapToInt(session -> session.end(reason))
                .sum();
    }

    void remove(Session session) {
        sessions.remove(session);
    }

    private Session newSession(Partner partner) {
        var session = new Session(this, partner);
        sessions.add(session);
        return session;
    }
}

package dev.weft.broker.internal;

import dev.weft.broker.DropReason;
import dev.weft.fabric.Link;
import dev.weft.protocol.Channel;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.RecoveryWriter;
import dev.weft.protocol.Session;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.sbe.Role;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The broker's end of a session, with a client or with a peer. Either kind sends messages, and can be held. */
abstract class Party implements RecordHandler {
    final Identity remote;
    final Hub hub;
    final Intake intake;
    final Channel channel;
    final Route route;
    final long localIncarnation;

    /** Of the holds that its outlets place. */
    final Holds.Holder holder;

    /** To a peer, for all messages; to a client, for those of its calls. */
    final Outlet outlet;

    final List<Holds.Told> toldHolds = new ArrayList<>(0);

    /** The latest hold that this sender has been told of. */
    long lastHoldId;

    boolean hasSentMessages;

    long messagesIn;
    long messagesOut;

    private final boolean peer;
    private Link link;
    private Counters.Traffic traffic;
    private long roundTripsReported;
    private long failoversReported;

    Party(Identity local, Identity remote, long sessionId, Link firstLink, SubjectRules maySendTo, Hub hub) {
        this.remote = remote;
        this.hub = hub;
        peer = remote.role() == Role.BROKER;
        intake = peer ? hub.budget.fromPeers() : hub.budget.fromClients();
        route = new Route(this, maySendTo);
        holder = new Holds.Holder(peer ? "link" : "subscriber", remote.name());
        localIncarnation = local.incarnation();
        link = firstLink;
        traffic = hub.counters.traffic(firstLink.capabilities().scheme());
        channel = new Channel(sessionId, peer ? Session.Type.PEER : Session.Type.CLIENT, intake, hub.clock, this);
        outlet = new Outlet(this, 0, Long.MAX_VALUE, hub);
    }

    final boolean isPeer() {
        return peer;
    }

    final Session session() {
        return channel.session();
    }

    final ControlWriter control() {
        return channel.control();
    }

    final RecoveryWriter recovery() {
        return channel.recovery();
    }

    /** Whether it is a peer that is not heard, and is waited for. */
    boolean isSilent() {
        return false;
    }

    /** A message has to wait in one of its outlets. */
    void onKept(KeptMessage message) {}

    /** The link in use, or the last one that was. */
    final Link link() {
        return link;
    }

    final Counters.Traffic traffic() {
        return traffic;
    }

    @Override
    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        hasSentMessages = true;
        messagesIn += message.count();
        hub.router.route(this, message);
        hub.holds.tell(this);
    }

    int doWork() {
        Link current = session().link();
        if (current != null && !current.equals(link)) {
            link = current;
            traffic = hub.counters.traffic(current.capabilities().scheme());
        }
        return channel.doWork();
    }

    final void tick(long nowNs) {
        Session session = session();
        channel.tick(nowNs);
        hub.counters.countFailovers(session.failovers() - failoversReported);
        failoversReported = session.failovers();
        if (session.roundTrips() != roundTripsReported) {
            roundTripsReported = session.roundTrips();
            hub.latencies.onRoundTrip(traffic.fabric(), session.roundTripNs());
        }
    }

    /** Frees all that the party held, once its session has ended. */
    final void close(String reason) {
        hub.counters.countDropped(DropReason.UNFINISHED, channel.inbound().close());
        hub.holds.forget(this);
        onEnded(reason);
    }

    abstract void onEnded(String reason);
}

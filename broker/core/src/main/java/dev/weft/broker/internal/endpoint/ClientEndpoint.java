package dev.weft.broker.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.access.ClientAccess;
import dev.weft.broker.internal.access.Rights;
import dev.weft.broker.internal.client.Captures;
import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.client.Directory;
import dev.weft.broker.internal.client.Moves;
import dev.weft.broker.internal.client.SpinningThreads;
import dev.weft.broker.internal.client.Subscription;
import dev.weft.broker.internal.client.Subscriptions;
import dev.weft.broker.internal.discovery.Readiness;
import dev.weft.broker.internal.lane.BusyRoutes;
import dev.weft.broker.internal.lane.Lanes;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.recovery.Confirmations;
import dev.weft.broker.internal.recovery.Publishers;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.routing.Router;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.routing.Sink;
import dev.weft.broker.internal.session.Handshake;
import dev.weft.broker.internal.session.SendQueues;
import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Commons;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.Digest;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.PeerEntry;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Resume;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.gateway.GatewayLink;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Trouble;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Acts on the records of one client. */
public final class ClientEndpoint extends Client {
    private static final System.Logger LOG = Loggers.of(ClientEndpoint.class);
    private static final int ENDED_PER_CYCLE = 2048;

    private final Services services;
    private final Confirmations confirmations;
    private final ClientWatchdog watchdog;

    /** Null unless it takes direct lanes. */
    private @Nullable BusyRoutes busyRoutes;

    private boolean settling;

    /** What a client's records call on. */
    public record Services(
            RoutingTable table,
            Router router,
            Subscriptions subscriptions,
            Directory directory,
            Moves moves,
            Lanes lanes,
            SpinningThreads spinners,
            Mesh mesh,
            Publishers publishers,
            Readiness readiness,
            Captures captures,
            SendQueues queues,
            Duration stallLimit) {}

    public ClientEndpoint(Handshake handshake, ClientAccess access, Services services) {
        super(handshake, access, services.directory, services.queues);
        this.services = services;
        confirmations = new Confirmations(this, services.publishers);
        watchdog = new ClientWatchdog(this, services.stallLimit);
        // A client of version 1 need not know of rules unless the broker has permissions.
        if (!speaksVersion1() || !access.rights.equals(Rights.DEFAULT)) {
            control().rules(access.rights.publish());
        }
        if (services.mesh.hasHadPeer()) {
            tellOfMesh();
        }
        services.captures.tell(this);
        services.readiness.onUsed();
        if (!services.readiness.isOpen()) {
            channel.inbound().pause();
        }
        services.directory.add(this);
    }

    public void onBrokerReady() {
        if (services.readiness.hasMissedPeer() && session().isEndPostponed() && confirmations.disownUnread()) {
            session().end("It left while the broker was paused.");
        }
        session().catchUp();
        if (!services.readiness.isStopping() && session().endReason() == null) {
            channel.inbound().resume();
        }
    }

    /** Applies them to all that it has open. A NATS client cannot choose what its subscriptions do when slow, so it must make them anew. */
    public void onPermissionsChanged() {
        Rights before = access.rights;
        String refusal = access.refresh();
        Rights now = access.rights;
        boolean hasNewRules = !now.publish().isSameAs(before.publish());
        if (refusal != null) {
            cutOff(refusal);
        } else if ((hasNewRules && speaksVersion1())
                || (link() instanceof GatewayLink && before.hold() && !now.hold())) {
            cutOff(ClientAccess.CHANGED);
        } else {
            if (hasNewRules) {
                ingress().setRules(now.publish());
                control().newRules(now.publish());
            }
            services.subscriptions.onRightsChanged(this);
        }
    }

    @Override
    public int doWork() {
        watchdog.noteSilence();
        return confirmations.doWork() + super.doWork();
    }

    @Override
    public boolean isBusy() {
        return confirmations.isBusy() || super.isBusy();
    }

    @Override
    public boolean isIdle() {
        return confirmations.isIdle() && !awaitsReport && !(isSilent() && mayOweReplies()) && super.isIdle();
    }

    @Override
    public void tick(long nowNs, long elapsedNs, boolean memoryExhausted) {
        super.tick(nowNs, elapsedNs, memoryExhausted);
        watchdog.tick(elapsedNs, memoryExhausted, confirmations.isStreaming() || mayOweReplies());
        if (busyRoutes != null) {
            busyRoutes.tick(this::onBusyRoute);
        }
        confirmations.tick();
    }

    @Override
    public @Nullable Commons commons() {
        return busyRoutes != null && isHere() && move == null && session().endReason() == null
                ? link().commons()
                : null;
    }

    @Override
    public Publisher publisherOf(MessageView message, Route route) {
        Publisher publisher = confirmations.onPublished(message.kind() == Kind.PUBLISH ? message.callId() : 0);
        route.onSentBy(publisher);
        return publisher;
    }

    @Override
    public @Nullable Set<Sink> servedDirectly(Route route) {
        return busyRoutes == null ? null : services.lanes.readersOf(this, route);
    }

    @Override
    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        Route route = Envelope.isDirect(message.kind()) ? null : services.table.routeOf(this, message);
        if (!confirmations.isOwn(message, route != null && route.isReserved) || !isHere()) {
            throw new ProtocolException("a message has another's publisher id, or came in the middle of a move");
        }
        String refusal = route == null
                ? access.refusalOf(message.kind())
                : !route.isPermitted
                        ? access.denyPublishing(route.subject())
                        : route.isReserved ? access.refusalOfPut(route.subject(), message) : null;
        if (refusal != null) {
            cutOff(refusal); // it was told the rules
            return;
        }
        if (route == null) {
            count(message);
            hasReplied = true;
            services.router.routeToClient(this, message);
        } else if (message.target() != 0) {
            throw new ProtocolException("a message names a target that it may not");
        } else {
            onRouted(message, route);
        }
        tellHolds();
    }

    /** For a message that it may send. */
    void onRouted(MessageView message, Route route) {
        count(message);
        if (Envelope.isRequest(message.kind())) {
            onRequest(message, route);
        }
        if (busyRoutes != null) {
            busyRoutes.count(message, route.subjectHash);
        }
        services.router.route(this, message, route);
    }

    void onCopiesStored() {
        confirmations.onCopiesStored();
    }

    /** Likewise, for a request that goes to the responder alone. */
    void askResponder(MessageView request, Route route) {
        count(request);
        onRequest(request, route);
        services.router.routeToResponder(this, request, route);
    }

    @Override
    public void onDenied(byte[] subject) {
        access.denyPublishing(subject);
    }

    @Override
    public void onInspect() {
        if (access.rights.inspect()) {
            awaitsReport = true;
        } else {
            control().report(access.denyInspecting().getBytes(UTF_8), true);
        }
    }

    @Override
    public void onDisconnect(long clientId, String reason) {
        if (reason.length() > Wire.MAX_DISCONNECT_REASON) {
            throw new ProtocolException("the reason for a disconnect is too long");
        }
        String refusal = access.refusalOfDisconnecting();
        if (refusal == null && clientId != id() && services.directory.find(clientId) instanceof Client other) {
            other.cutOff(Wire.BY_OPERATOR + ", as " + Text.quoted(access.identity)
                    + (reason.isEmpty() ? "." : ": " + Text.printable(reason)));
            control().disconnected(true, "");
        } else {
            control().disconnected(false, refusal == null ? "" : refusal);
        }
    }

    @Override
    public void onTraits(boolean takesLanes, boolean neverSleeps, int cores) {
        if (link().capabilities().reach() != Capabilities.Reach.HOST || busyRoutes != null) {
            throw new ProtocolException("a Traits record is out of place");
        }
        busyRoutes = takesLanes ? new BusyRoutes() : null;
        if (neverSleeps) {
            services.spinners.add(this, cores);
        }
    }

    @Override
    public void onLaneAnswer(long laneId, int slot, boolean ready) {
        services.lanes.onAnswer(this, laneId, slot, ready);
    }

    @Override
    public void onSubscribe(int subscriptionId, int credit, Terms terms) {
        if (subscriptionId == 0 || own.containsKey(subscriptionId)) {
            throw new ProtocolException("the subscription id " + subscriptionId + " is in use");
        }
        // One more, since a member that gives messages back subscribes anew before it unsubscribes.
        if (own.size() > Wire.MAX_SUBSCRIPTIONS) {
            throw new ProtocolException("a client may have " + Wire.MAX_SUBSCRIPTIONS + " subscriptions");
        }
        services.subscriptions.add(this, subscriptionId, credit, terms);
        resubscriptions = Math.max(0, resubscriptions - 1);
    }

    /** The id may be that of a subscription which the broker has ended meanwhile; likewise in the next three. */
    @Override
    public void onUnsubscribe(int subscriptionId, long taken) {
        Subscription subscription = own.get(subscriptionId);
        if (subscription != null) {
            services.subscriptions.cancel(subscription, taken);
        }
    }

    @Override
    public void onCredit(int subscriptionId, int bytes) {
        Subscription subscription = own.get(subscriptionId);
        if (subscription != null) {
            subscription.onCredit(bytes);
        }
    }

    @Override
    public void onDemand(int subscriptionId, long taken, long wanted) {
        Subscription subscription = own.get(subscriptionId);
        if (subscription != null) {
            subscription.onDemand(taken, wanted);
        }
    }

    @Override
    public void onFinish(int subscriptionId) {
        Subscription subscription = own.get(subscriptionId);
        if (subscription != null) {
            subscription.finish(() -> control().notice(subscriptionId, Trouble.FINISHED, ""));
        }
    }

    @Override
    public void onSync(long token) {
        confirmations.onSync(token);
    }

    @Override
    public void onCheckpoint(long token, long floor, boolean idle) {
        confirmations.onCheckpoint(token, floor, idle);
    }

    @Override
    public void onResume(Resume resume) {
        resubscriptions = resume.resubscriptions();
        confirmations.onResume(resume);
    }

    @Override
    public void onSighting(long incarnation, long ageNs) {
        confirmations.onSighting(incarnation, ageNs);
    }

    @Override
    public void onListPeers() {
        List<PeerEntry> left = services.mesh.entries();
        int most = ControlWriter.PEERS_PER_LIST;
        for (; left.size() > most && !speaksVersion1(); left = left.subList(most, left.size())) {
            recovery().morePeers();
            control().peerList(left.subList(0, most));
        }
        control().peerList(left.subList(0, Math.min(most, left.size())));
    }

    @Override
    public void onWatch(long clientId) {
        watch(clientId);
    }

    @Override
    public void onLeave() {
        stays = true;
    }

    /** Brokers work out for themselves who has missed what. */
    @Override
    public void onMissed() {}

    @Override
    public void onSettle(long moveId) {
        if (settling || !isHere()) {
            throw new ProtocolException("a move begins in the middle of another");
        }
        if (mustStay()) {
            control().settle(-moveId);
            return;
        }
        settling = true;
        services.moves.onSettle(this, moveId);
        services.lanes.onMoving(
                this,
                () -> services.mesh.syncs.barrier(() -> {
                    settling = false;
                    control().settle(mustStay() ? -moveId : moveId);
                }));
    }

    @Override
    public void onCut(long moveId, long clientId, long key, List<Long> peers) {
        if (!isArriving() || move != null || clientId != id()) {
            throw new ProtocolException("a Cut record is out of place");
        }
        if (Digest.of(key) != id()) {
            throw new ProtocolException("a Cut record has not the key to the client's id");
        }
        services.lanes.closeAll(); // its subscriptions begin to count here
        services.moves.onCut(this, moveId, clientId);
    }

    @Override
    public void onGoodbye(boolean complete) {
        leftInOrder = complete;
        session().flush();
        session().end("It stopped.");
    }

    /** Very many subscriptions take several cycles to end, since others could take one long cycle for the broker's death. */
    @Override
    public boolean close(String reason) {
        own.values().stream()
                .limit(ENDED_PER_CYCLE)
                .toList()
                .forEach(each -> services.subscriptions.end(each, DropReason.SUBSCRIBER_GONE));
        return own.isEmpty() && super.close(reason);
    }

    @Override
    protected void onEnded(String reason) {
        services.lanes.onEnded(this);
        confirmations.onEnded();
        services.spinners.remove(this);
        sendQueue.discard(DropReason.SUBSCRIBER_GONE);
        services.moves.onClientLeft(this);
        services.directory.remove(this);
        services.table.invalidate(this);
        LOG.log(
                session().wasCutOff() ? Level.WARNING : Level.DEBUG,
                () -> "Client " + remote.name() + " left: " + reason);
    }

    private void onRequest(MessageView request, Route route) {
        hasRequested = true;
        if (request.kind() == Kind.STREAM_REQUEST && route.isPermitted) {
            access.onStreamRequest(route.subject());
        }
    }

    private void onBusyRoute(BusyRoutes.Tally tally) {
        MessageView probe = MessageView.of(Envelope.of(Kind.PUBLISH, tally.subject(), 0, 0, 0, 0));
        services.lanes.onBusy(this, tally, services.table.routeOf(this, probe));
    }

    /** A move loses what a silent broker keeps for this one, and what a publisher is about to send again. */
    private boolean mustStay() {
        return !services.readiness.isStopping()
                && (!services.mesh.silent().isEmpty() || services.publishers.hasOrphans());
    }
}

package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Commons;
import dev.weft.fabric.Loggers;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Digest;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Identity;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Resume;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.Role;
import dev.weft.protocol.sbe.Trouble;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A connected service. */
final class Client extends Party {
    private static final System.Logger LOG = Loggers.of(Client.class);
    private static final int ENDED_PER_CYCLE = 2048;

    /** The move that this session is the old or the new end of. */
    @Nullable
    Move move;

    final Guard guard;
    final Publishing publishing;

    boolean hasReplied;

    boolean awaitsReport;

    /** Whether it has said that it has nowhere to move. */
    boolean stays;

    private final Int2ObjectHashMap<Subscription> own = new Int2ObjectHashMap<>();
    private final Set<Long> watched = new HashSet<>();
    private final StallClock stall = new StallClock();

    /** Null unless it takes direct lanes. */
    private @Nullable BusyRoutes busyRoutes;

    private Stage stage;
    private final int version;
    private int resubscriptions;
    private boolean leftInOrder;
    private boolean knowsOfMesh;
    private boolean hasRequested;
    private boolean settling;
    private int unfinished;

    private enum Stage {
        ARRIVING,
        HERE,
        MOVED
    }

    Client(Identity local, Identity remote, long sessionId, Connection connection, Guard guard, Hub hub) {
        super(local, remote, sessionId, connection.link(), guard.rights.publish(), hub);
        version = connection.version();
        this.guard = guard;
        // A client of version 1 need not know of rules unless the broker has permissions.
        if (version > Wire.OLDEST_VERSION || !guard.rights.equals(Rights.DEFAULT)) {
            control().rules(guard.rights.publish());
        }
        publishing = new Publishing(this);
        tellOfMesh();
        if (takesCaptures()) {
            hub.captures.tell(this);
        }
        if (!hub.readiness.isOpen() && !guard.isStore()) {
            channel.inbound().pause();
        }
        stage = remote.role() == Role.MOVER ? Stage.ARRIVING : Stage.HERE;
        hasRequested = stage == Stage.ARRIVING; // perhaps, in its last session
    }

    long id() {
        return remote.incarnation();
    }

    Collection<Subscription> subscriptions() {
        return own.values();
    }

    boolean isArriving() {
        return stage == Stage.ARRIVING;
    }

    boolean hasMoved() {
        return stage == Stage.MOVED;
    }

    /** Whether the subscription that it is making may be one of its last session. A client of version 1 does not say. */
    boolean isResubscribing() {
        return resubscriptions > 0 || version == Wire.OLDEST_VERSION;
    }

    boolean hasLeftInOrder() {
        return leftInOrder;
    }

    boolean takesCaptures() {
        return version > Wire.OLDEST_VERSION && !guard.isStore();
    }

    void tellOfMesh() {
        if (!knowsOfMesh && version > Wire.OLDEST_VERSION && hub.mesh.hasHadPeer()) {
            knowsOfMesh = true;
            recovery().meshed();
        }
    }

    /** The broker has been paused, and must hear from its peers before it routes what the client has sent meanwhile. */
    void postpone() {
        session().postpone();
    }

    void onBrokerReady() {
        session().catchUp();
        if (!hub.isStopping && session().endReason() == null) {
            channel.inbound().resume();
        }
    }

    /** The session that it has moved from ends by itself, once it has given its jobs back. */
    void onSuperseded() {
        if (stage != Stage.MOVED) {
            session().end("The client has connected again.");
        }
    }

    @Override
    int doWork() {
        return publishing.doWork() + super.doWork();
    }

    /** Whether its subscriptions get this sender's messages now. */
    boolean takesFrom(Party sender) {
        if (move == null) {
            return stage == Stage.HERE;
        }
        return move.isPastCut(sender) == (stage == Stage.ARRIVING);
    }

    /** Where it can meet others in a direct lane, if it may have one now. */
    @Nullable
    Commons commons() {
        return busyRoutes != null
                        && stage == Stage.HERE
                        && move == null
                        && session().endReason() == null
                ? link().commons()
                : null;
    }

    @Override
    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        if (!publishing.isOwn(message) || stage != Stage.HERE) {
            throw new ProtocolException("a message has another's publisher id, or came in the middle of a move");
        }
        String refusal = refusalOf(message);
        if (refusal != null) {
            session().cutOff(refusal); // it was told the rules
            return;
        }
        hasRequested |= Envelope.isRequest(message.kind());
        hasReplied |= Envelope.isDirect(message.kind());
        super.onMessage(message, largePayload);
        if (busyRoutes != null && !Envelope.isDirect(message.kind())) {
            busyRoutes.count(message);
        }
    }

    @Override
    public void onDenied(byte[] subject) {
        guard.denyPublishing(subject);
    }

    @Override
    public void onInspect() {
        if (guard.rights.inspect()) {
            awaitsReport = true;
        } else {
            control().report(guard.denyInspecting().getBytes(UTF_8), true);
        }
    }

    @Override
    public void onTraits(boolean takesLanes, boolean neverSleeps, int cores) {
        if (link().capabilities().reach() != Capabilities.Reach.HOST || busyRoutes != null) {
            throw new ProtocolException("a Traits record is out of place");
        }
        busyRoutes = takesLanes ? new BusyRoutes() : null;
        if (neverSleeps) {
            hub.spinners.add(this, cores);
        }
    }

    @Override
    public void onLaneAnswer(long laneId, int slot, boolean ready) {
        hub.lanes.onAnswer(this, laneId, slot, ready);
    }

    @Override
    public void onSubscribe(int subscriptionId, int credit, Terms terms) {
        subscribe(subscriptionId, credit, terms);
        resubscriptions = Math.max(0, resubscriptions - 1);
    }

    private void subscribe(int subscriptionId, int credit, Terms terms) {
        if (subscriptionId == 0 || own.containsKey(subscriptionId)) {
            throw new ProtocolException("the subscription id " + subscriptionId + " is in use");
        }
        // One more, since a member that gives messages back subscribes anew before it unsubscribes.
        if (own.size() > Wire.MAX_SUBSCRIPTIONS) {
            throw new ProtocolException("a client may have " + Wire.MAX_SUBSCRIPTIONS + " subscriptions");
        }
        String refusal = guard.refusalOf(terms);
        if (refusal != null) {
            control().notice(subscriptionId, Trouble.DENIED, refusal);
            return;
        }
        if (hub.subscriptions.size() >= Subscriptions.MAX || hub.groups.isFull(terms)) {
            String detail =
                    "A broker may have %d subscriptions, and %d members of one group. Cancel some, or use wildcards."
                            .formatted(Subscriptions.MAX, Groups.MAX_LOCAL_MEMBERS);
            control().notice(subscriptionId, Trouble.LIMIT, detail);
            return;
        }
        var subscription = Subscription.of(this, subscriptionId, credit, terms);
        own.put(subscriptionId, subscription);
        hub.subscriptions.add(subscription);
    }

    /** The id may be that of a subscription which the broker has ended meanwhile; likewise in the next three. */
    @Override
    public void onUnsubscribe(int subscriptionId, long taken) {
        Subscription subscription = own.get(subscriptionId);
        if (subscription != null) {
            subscription.cancel(taken);
            own.remove(subscriptionId);
            hub.subscriptions.forget(subscription);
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
        publishing.onSync(token);
    }

    @Override
    public void onCheckpoint(long token, long floor, boolean idle) {
        publishing.onCheckpoint(token, floor, idle);
    }

    @Override
    public void onResume(Resume resume) {
        resubscriptions = resume.resubscriptions();
        publishing.onResume(resume);
    }

    @Override
    public void onSighting(long incarnation, long ageNs) {
        publishing.onSighting(incarnation, ageNs);
    }

    @Override
    public void onListPeers() {
        control().peerList(hub.mesh.entries());
    }

    @Override
    public void onWatch(long clientId) {
        watched.add(clientId);
        if (hub.directory.find(clientId) == null) {
            onGone(clientId);
        }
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
        if (settling || stage != Stage.HERE) {
            throw new ProtocolException("a move begins in the middle of another");
        }
        if (mustStay()) {
            control().settle(-moveId);
            return;
        }
        settling = true;
        hub.lanes.onLeft(this);
        hub.moves.onSettle(this, moveId);
        hub.router.onRoutesChanged();
        hub.mesh.barrier(() -> {
            settling = false;
            control().settle(mustStay() ? -moveId : moveId);
        });
    }

    @Override
    public void onCut(long moveId, long clientId, long key, List<Long> peers) {
        if (stage != Stage.ARRIVING || move != null || clientId != id()) {
            throw new ProtocolException("a Cut record is out of place");
        }
        if (Digest.of(key) != id()) {
            throw new ProtocolException("a Cut record has not the key to the client's id");
        }
        hub.lanes.closeAll(); // its subscriptions begin to count here
        hub.moves.onCut(this, moveId, clientId, List.of());
    }

    @Override
    public void onGoodbye(boolean complete) {
        leftInOrder = complete;
        session().flush();
        session().end("It stopped.");
    }

    /** Sends all that waits for the client, however slow its subscribers are, and a marker behind that. */
    void onMovedAway(long moveId) {
        stage = Stage.MOVED;
        hub.subscriptions.reportGap(
                each -> equals(each.client) && each.isFedBy(Publisher::isInDoubt),
                "Messages may be missing, because the client had to move while a broker was silent.");
        move = null;
        unfinished = own.size() + 1;
        Runnable onFinished = () -> {
            if (--unfinished == 0) {
                control().marker(moveId);
            }
        };
        for (Subscription subscription : own.values()) {
            subscription.outlet.ignoreCredit();
            subscription.finish(onFinished);
        }
        outlet.fence(onFinished);
    }

    void onMovedHere(long moveId) {
        stage = Stage.HERE;
        move = null;
        control().marker(moveId);
    }

    void onGone(long clientId) {
        if (watched.remove(clientId)) {
            outlet.fence(() -> control().presence(clientId, false));
        }
    }

    void onPeerLost() {
        if (hasRequested) {
            outlet.reportGap("A broker was lost.");
        }
    }

    /** A store learns by a gap that it has missed the news of other stores. */
    void onPeerMet() {
        if (guard.isStore()) {
            own.values().stream()
                    .filter(each -> each.terms.policy() == Policy.HOLD && !each.takesGaps())
                    .forEach(each -> each.reportGap("Two brokers have met."));
        }
    }

    /** Calls to a store are safe to make again, and must not wait for one whose broker may be dead. */
    void onPeerSilent(Peer peer) {
        if (version > Wire.OLDEST_VERSION && hasRequested) {
            recovery().silent(0);
            watched.stream()
                    .filter(clientId -> peer.equals(hub.directory.find(clientId)))
                    .forEach(recovery()::silent);
        }
    }

    void promoteBusyRoutes() {
        if (busyRoutes != null) {
            busyRoutes.tick(this);
        }
    }

    /** Cuts it off if it reads no replies while they keep memory that others need. */
    void checkReplies(long elapsedNs, boolean memoryExhausted) {
        if (stall.advance(elapsedNs, memoryExhausted && !outlet.isEmpty(), outlet.progress())
                >= hub.stallLimit.toNanos()) {
            session()
                    .cutOff("The client read no reply for " + hub.stallLimit.toSeconds()
                            + " s while others waited for memory.");
        }
    }

    void end(Subscription subscription, DropReason reason) {
        own.remove(subscription.id);
        hub.subscriptions.forget(subscription);
        subscription.end(reason);
    }

    /** Returns whether it has too many to end in one cycle, whose length others could take for the broker's death. */
    boolean endSomeOfManySubscriptions() {
        if (own.size() <= ENDED_PER_CYCLE) {
            return false;
        }
        own.values().stream().limit(ENDED_PER_CYCLE).toList().forEach(each -> end(each, DropReason.SUBSCRIBER_GONE));
        return true;
    }

    @Override
    void onEnded(String reason) {
        List.copyOf(own.values()).forEach(subscription -> end(subscription, DropReason.SUBSCRIBER_GONE));
        hub.lanes.onLeft(this);
        publishing.onEnded();
        hub.spinners.remove(this);
        outlet.discard(DropReason.SUBSCRIBER_GONE);
        hub.moves.onClientLeft(this);
        hub.directory.remove(this);
        LOG.log(
                session().wasCutOff() ? Level.WARNING : Level.DEBUG,
                () -> "Client " + remote.name() + " left: " + reason);
    }

    /** A move loses what a silent broker keeps for this one, and what a publisher is about to send again. */
    private boolean mustStay() {
        return !hub.isStopping && (hub.mesh.anySilent() || hub.publishers.hasOrphans());
    }

    private @Nullable String refusalOf(MessageView message) {
        if (Envelope.isDirect(message.kind())) {
            return guard.refusalOf(message.kind());
        }
        return !route.isRestricted || hub.router.routeOf(this, message).isPermitted
                ? null
                : guard.denyPublishing(route.subject());
    }
}

package dev.weft.broker.internal.client;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.flow.StallClock;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.mesh.Syncs;
import dev.weft.broker.internal.mesh.Watch;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.routing.Sink;
import dev.weft.broker.internal.session.SendQueue;
import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One client's subscription. This kind gets every message, and holds publishers when it is slow. */
public class Subscription implements Sink {
    /** How much too young the way here may make an age. */
    public static final long RESEND_SKEW_NS = TimeUnit.MILLISECONDS.toNanos(500);

    /** In a large mesh, for a peer that has never sent to its subjects, and may be about to. It outlasts one retransmission of TCP's. */
    private static final long PATIENCE_NS = TimeUnit.MILLISECONDS.toNanos(300);

    private static final String PUBLISHER_GAP =
            "Messages may be missing, because another client lost or changed its connection.";

    public final Client client;
    public final int id;
    public final Terms terms;
    final Subscriptions subscriptions;
    public final SendQueue sendQueue;
    public final Interest interest;

    /** The mesh's sync that makes it active. */
    long syncToken;

    boolean ended;

    private final StallClock stall = new StallClock();
    private final boolean hasMovedHere;

    /** Whether an earlier session has carried it, whose broker alone knows what it has had. */
    private final boolean continuesAnother;

    private final long startNs;
    /** Null unless some subjects of its pattern are denied to its client. */
    private @Nullable SubjectRules filter;

    private boolean joined;
    private boolean isActive;
    private long activeSinceNs;

    /** In a move, when the peers that were silent at its start were last heard. */
    private long owedSinceNs;

    /** Until when it may have had messages that this broker has not seen, if it may have. */
    private @Nullable Long unseenUntilNs;

    // The peers that did not know of it when it became active, as their slots, and the sync that brings their answers.
    private @Nullable BitSet latePeers;
    private long lateToken;

    Subscription(Subscriptions subscriptions, Client client, int id, int credit, Terms terms) {
        this.client = client;
        this.id = id;
        this.terms = terms;
        this.subscriptions = subscriptions;
        hasMovedHere = client.isArriving();
        continuesAnother = hasMovedHere || client.isResubscribing();
        startNs = subscriptions.clock.nanoTime();
        owedSinceNs = startNs;
        unseenUntilNs = continuesAnother ? startNs : null;
        filter = filterOf(client, terms);
        sendQueue = new SendQueue(client, id, credit);
        interest = new Interest(this, terms.pattern(), terms.policy());
        interest.answers = client.isOfGateway && terms.policy() == Policy.HOLD;
    }

    final void onRightsChanged() {
        filter = filterOf(client, terms);
        subscriptions.table.invalidate(terms.pattern());
    }

    final void start() {
        joined = true;
        join();
        syncToken = subscriptions.mesh.syncs.request();
        for (int i = 0; hasMovedHere && terms.policy() != Policy.RESPONDER && i < subscriptions.mesh.size(); i++) {
            Peer peer = subscriptions.mesh.peer(i);
            if (!peer.isLive()) {
                // It makes no cut, so if it is back at once, what it has kept for this broker has holes.
                markLate(peer);
                lateToken = Long.MAX_VALUE;
                owedSinceNs = earlier(owedSinceNs, peer.heardNs());
            }
        }
        if (continuesAnother && !hasMovedHere && !terms.isGroup()) {
            subscriptions.mesh.syncs
                    .requestFence(); // what a peer has kept for this broker may be older than what it has had
        }
    }

    /** One that has moved here needs a marker from every peer anyway. One to a store's subjects would get no gap for what it missed. */
    final boolean mayActivate() {
        Syncs syncs = subscriptions.mesh.syncs;
        if (hasMovedHere) {
            return syncs.hasSynced(syncToken);
        }
        boolean isPatient = Watch.isSmall(subscriptions.mesh.size())
                || subscriptions.clock.nanoTime() - startNs < PATIENCE_NS
                || isReserved();
        return isPatient
                ? syncs.havePublishersSynced(syncToken)
                : syncs.havePublishersSynced(syncToken, RoutingTable.rootsOf(terms.pattern()));
    }

    /** From now on it is owed all that is published. The peers that do not know of it yet are asked to say what it misses. */
    final void activate() {
        isActive = true;
        BitSet uncutPeers = latePeers;
        latePeers = null;
        activeSinceNs = uncutPeers == null ? subscriptions.clock.nanoTime() : owedSinceNs;
        for (Peer peer : subscriptions.mesh.syncs.mayLag(syncToken)) {
            if (peer.syncedToken() < syncToken && (uncutPeers == null || !uncutPeers.get(peer.slot))) {
                goOnWithout(peer);
            }
        }
        if (uncutPeers != null) {
            subscriptions.mesh.tell(uncutPeers, this::goOnWithout);
        }
        client.control().subscribed(id);
    }

    /** Whether it became active without the peer, and takes nothing from it until that has said what it has missed. */
    public final boolean isLateAt(Peer peer) {
        return latePeers != null && latePeers.get(peer.slot) && peer.syncedToken() < lateToken;
    }

    public final boolean wasActiveAt(long timeNs) {
        // One that goes on after a break has been active before, and may be fed again before every peer knows of it.
        return (isActive && timeNs - activeSinceNs >= 0)
                || (continuesAnother && timeNs - startNs >= 0 && isFedBy(publisher -> true));
    }

    /** Whether it has begun with a publisher's messages, and nobody would say if it missed those that come from this new source. */
    public final boolean mayLoseTrackOf(Publisher publisher, SessionEndpoint source) {
        return !isActive && interest.isFedBy(publisher) && source.isPeer() && !takesFrom(source);
    }

    /** Whether the loss of messages is anything to it. */
    final boolean takesGaps() {
        return terms.policy() != Policy.RESPONDER && !isReserved();
    }

    public boolean isFedBy(Predicate<Publisher> which) {
        return interest.isFedByAny(which);
    }

    /** Then only its last broker knew which publishers had fed it until that time. */
    public final boolean hasMovedHereSince(long timeNs) {
        return hasMovedHere && startNs - timeNs >= 0;
    }

    public final void onLaneWriterLost() {
        unseenUntilNs = subscriptions.clock.nanoTime();
    }

    /** Takes a message from before its publisher's latest break, unless it may have had it. */
    @Override
    public final void onResent(
            QueuedMessage message, Interest matched, Publisher publisher, Publisher.Verdict verdict) {
        boolean mayHaveHadIt = unseenUntilNs != null && unseenUntilNs - publisher.resentSinceNs() > -RESEND_SKEW_NS;
        if (verdict == Publisher.Verdict.RESENT && !mayHaveHadIt) {
            interest.onFedBy(publisher);
            enqueue(message, interest);
            return;
        }
        // One that has come back after a break has had its gap, which does until something of this publisher follows.
        boolean isHole = verdict == Publisher.Verdict.LOST
                || (verdict == Publisher.Verdict.RESENT && (hasMovedHere || interest.isFedBy(publisher)));
        if (isHole && publisher.isFirstGapFor(this)) {
            subscriptions.counters.countGap();
            reportGap(PUBLISHER_GAP);
        }
    }

    /** A peer's messages count from its answer to the sync, so that they have no holes; in a move, from its marker. */
    final boolean takesFrom(Endpoint sender) {
        return client.takesFrom(sender)
                && (!(sender instanceof Peer peer)
                        || (peer.syncedToken() >= (hasMovedHere ? 1 : syncToken) && !isLateAt(peer)));
    }

    @Override
    public final boolean accepts(Endpoint sender, Route route) {
        return takesFrom(sender)
                && (client.echoes || !sender.equals(client))
                && (filter == null || route.isPermittedBy(filter));
    }

    @Override
    public final void onGap(QueuedMessage gap, Interest matched) {
        reportGap(PUBLISHER_GAP);
    }

    @Override
    public final Endpoint owner() {
        return client;
    }

    /** What waits in the broker for it. */
    public long queuedBytes() {
        return sendQueue.queuedBytes();
    }

    public boolean isHolding() {
        return sendQueue.isHolding();
    }

    public long stalledNs() {
        return sendQueue.isEmpty() ? 0 : stall.stalledNs();
    }

    /** Takes no new message, and acts once those that are here have been sent. */
    public final void finish(Runnable action) {
        stopIntake();
        flush();
        sendQueue.fence(action);
    }

    /** Sends all that waits, whatever its credit, and acts behind that. */
    final void onMovedAway(Runnable action) {
        if (takesGaps() && isFedBy(Publisher::isInDoubt)) {
            subscriptions.counters.countGap();
            reportGap(
                    "Messages may be missing, because the client had to move while a broker or a publisher was silent.");
        }
        sendQueue.ignoreCredit();
        finish(action);
    }

    /** Its client has fallen silent, or is back. */
    public void onSilenceChanged() {}

    /** A peer has dropped so many that its link had no room for. */
    void onShed(long messages) {}

    /** Drops what waits, and counts it. */
    void end(DropReason reason) {
        stopIntake();
        sendQueue.discard(reason);
    }

    /** Ends it at the client's wish. The client has taken this many of the messages that it was sent. */
    void cancel(long taken) {
        end(DropReason.SUBSCRIBER_GONE);
    }

    /** Tells the subscriber, behind the messages that came before the gap. */
    public void reportGap(String detail) {
        sendQueue.reportGap(detail);
    }

    public void onCredit(int bytes) {
        sendQueue.addCredit(bytes);
    }

    public void onDemand(long taken, long wanted) {
        throw new ProtocolException("a subscription that holds publishers has no Demand");
    }

    @Override
    public boolean trySend(MessageView message, String fabric) {
        return sendQueue.trySend(message, fabric);
    }

    @Override
    public void enqueue(QueuedMessage message, Interest matched) {
        sendQueue.enqueue(message, matched.pattern);
    }

    /** Whether publishers have waited too long for it: because it holds them, or keeps memory that they need. */
    boolean hasStalled(long elapsedNs, boolean memoryExhausted) {
        boolean inTheWay = sendQueue.isHolding() || (memoryExhausted && keepsMemory());
        return stall.advance(elapsedNs, inTheWay, sendQueue.progress()) >= subscriptions.stallLimit.toNanos();
    }

    public boolean keepsMemory() {
        return !sendQueue.isEmpty();
    }

    void join() {
        subscriptions.table.add(interest);
        subscriptions.mesh.want(wish());
    }

    void leave() {
        subscriptions.table.remove(interest);
        subscriptions.mesh.stopWanting(wish());
    }

    /** Moves to its send queue whatever waits elsewhere for this subscription alone. */
    void flush() {}

    final void stopIntake() {
        if (joined) {
            joined = false;
            leave();
            subscriptions.onIntakeStopped.accept(this);
        }
    }

    final boolean takesNew() {
        return joined;
    }

    private boolean isReserved() {
        return StreamSubjects.isReserved(terms.pattern(), terms.pattern().length);
    }

    private Mesh.Wish wish() {
        return interest.answers ? Mesh.Wish.of(Mesh.Wish.ANSWERS, 0, terms.pattern()) : Mesh.Wish.of(terms);
    }

    private static @Nullable SubjectRules filterOf(Client client, Terms terms) {
        SubjectRules rules = client.access.rights.subscribe();
        return rules.deniesPartOf(terms.pattern()) ? rules : null;
    }

    private static long earlier(long aNs, long bNs) {
        return aNs - bNs < 0 ? aNs : bNs;
    }

    private void markLate(Peer peer) {
        latePeers = latePeers == null ? new BitSet() : latePeers;
        latePeers.set(peer.slot);
    }

    private void goOnWithout(Peer peer) {
        // Its last broker was promised what this peer has kept.
        activeSinceNs = hasMovedHere ? earlier(activeSinceNs, peer.heardNs()) : activeSinceNs;
        if (terms.policy() != Policy.RESPONDER) {
            peer.recovery().ask(terms.isGroup() ? terms.groupId() : 0, terms.pattern());
            markLate(peer);
            lateToken = subscriptions.mesh.syncs.request();
            subscriptions.table.invalidate(peer);
        }
    }
}

package dev.weft.broker.internal;

import dev.weft.broker.DropReason;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One client's subscription. This kind gets every message, and holds publishers when it is slow. */
class Subscription implements Sink {
    /** How much too young the way here may make an age. */
    static final long RESEND_SKEW_NS = TimeUnit.MILLISECONDS.toNanos(500);

    final Client client;
    final int id;
    final Terms terms;
    final Hub hub;
    final Outlet outlet;
    final Interest interest;

    /** The mesh's sync that makes it active. */
    long syncToken;

    boolean ended;

    private final StallClock stall = new StallClock();
    private final boolean hasMovedHere;

    /** Whether an earlier session has carried it, whose broker alone knows what it has had. */
    private final boolean continuesAnother;

    private final long startNs;
    /** Null unless some subjects of its pattern are denied to its client. */
    private final @Nullable SubjectRules filter;

    private boolean joined;
    private boolean isActive;
    private long activeSinceNs;

    Subscription(Client client, int id, int credit, Terms terms) {
        this.client = client;
        this.id = id;
        this.terms = terms;
        hub = client.hub;
        hasMovedHere = client.isArriving();
        continuesAnother = hasMovedHere || client.isResubscribing();
        startNs = hub.clock.nanoTime();
        SubjectRules rules = client.guard.rights.subscribe();
        filter = rules.deniesPartOf(terms.pattern()) ? rules : null;
        outlet = new Outlet(client, id, credit, hub);
        interest = new Interest(this, terms.pattern());
        interest.captures = client.guard.isStore();
    }

    static Subscription of(Client client, int id, int credit, Terms terms) {
        if (terms.isGroup()) {
            return new Member(client, id, credit, terms);
        }
        return terms.policy() == Policy.HOLD
                ? new Subscription(client, id, credit, terms)
                : new BufferedSubscription(client, id, credit, terms);
    }

    final void start() {
        joined = true;
        join();
        syncToken = hub.mesh.requestSync();
        if (continuesAnother && !hasMovedHere && !terms.isGroup()) {
            hub.mesh.requestFence(); // what a peer has kept for this broker may be older than what it has had
        }
    }

    /** From now on it is owed all that is published. The peers that do not know of it yet are asked to say what it misses. */
    final void activate() {
        isActive = true;
        activeSinceNs = hub.clock.nanoTime();
        for (int i = 0; i < hub.mesh.size(); i++) {
            Peer peer = hub.mesh.peer(i);
            if (peer.syncedToken() < syncToken) {
                peer.catchUp.ask(this);
                // Its last broker was promised what this peer has kept.
                activeSinceNs = hasMovedHere && peer.heardNs() - activeSinceNs < 0 ? peer.heardNs() : activeSinceNs;
            }
        }
        client.control().subscribed(id);
    }

    final boolean wasActiveAt(long timeNs) {
        // One that goes on after a break has been active before, and may be fed again before every peer knows of it.
        return (isActive && timeNs - activeSinceNs >= 0)
                || (continuesAnother && timeNs - startNs >= 0 && isFedBy(publisher -> true));
    }

    /** Whether it has begun with a publisher's messages, and nobody would say if it missed those that come from this new source. */
    final boolean mayLoseTrackOf(Publisher publisher, Party source) {
        return !isActive && interest.isFedBy(publisher) && source.isPeer() && !takesFrom(source);
    }

    /** Whether the loss of messages is anything to it. */
    final boolean takesGaps() {
        return terms.policy() != Policy.RESPONDER
                && !StreamSubjects.isReserved(terms.pattern(), terms.pattern().length);
    }

    boolean isFedBy(Predicate<Publisher> which) {
        return interest.isFedByAny(which);
    }

    /** Then only its last broker knew which publishers had fed it until that time. */
    final boolean hasMovedHereSince(long timeNs) {
        return hasMovedHere && startNs - timeNs >= 0;
    }

    /** Takes a message from before its publisher's latest break, unless it may have had it. */
    final void onResent(KeptMessage message, Publisher publisher, Publisher.Verdict verdict) {
        boolean mayHaveHadIt = continuesAnother && startNs - publisher.resentSinceNs() > -RESEND_SKEW_NS;
        if (verdict == Publisher.Verdict.RESENT && !mayHaveHadIt) {
            interest.onFedBy(publisher);
            enqueue(message, interest);
            return;
        }
        // One that has come back after a break has had its gap, which does until something of this publisher follows.
        boolean isHole = verdict == Publisher.Verdict.LOST
                || (verdict == Publisher.Verdict.RESENT && (hasMovedHere || interest.isFedBy(publisher)));
        if (isHole && publisher.isFirstGapFor(this)) {
            hub.counters.countGap();
            reportGap(Router.PUBLISHER_GAP);
        }
    }

    /** A peer's messages count from its answer to the sync, so that they have no holes; in a move, from its marker. */
    final boolean takesFrom(Party sender) {
        return client.takesFrom(sender)
                && (!(sender instanceof Peer peer)
                        || (peer.syncedToken() >= (hasMovedHere ? 1 : syncToken) && !peer.catchUp.isLate(this)));
    }

    final boolean mayHave(byte[] subject, int length) {
        return filter == null || filter.permits(subject, length);
    }

    /** What waits in the broker for it. */
    long queuedBytes() {
        return outlet.queuedBytes();
    }

    boolean isHolding() {
        return outlet.isHolding();
    }

    long stalledNs() {
        return outlet.isEmpty() ? 0 : stall.stalledNs();
    }

    /** Takes no new message, and acts once those that are here have been sent. */
    final void finish(Runnable action) {
        stopIntake();
        flush();
        outlet.fence(action);
    }

    /** Drops what waits, and counts it. */
    void end(DropReason reason) {
        stopIntake();
        outlet.discard(reason);
    }

    /** Ends it at the client's wish. The client has taken this many of the messages that it was sent. */
    void cancel(long taken) {
        end(DropReason.SUBSCRIBER_GONE);
    }

    /** Tells the subscriber, behind the messages that came before the gap. */
    void reportGap(String detail) {
        outlet.reportGap(detail);
    }

    void onCredit(int bytes) {
        outlet.addCredit(bytes);
    }

    void onDemand(long taken, long wanted) {
        throw new ProtocolException("a subscription that holds publishers has no Demand");
    }

    @Override
    public boolean trySend(MessageView message, String fabric) {
        return outlet.trySend(message, fabric);
    }

    @Override
    public void enqueue(KeptMessage message, Interest matched) {
        outlet.enqueue(message, matched);
    }

    /** Whether publishers have waited too long for it: because it holds them, or keeps memory that they need. */
    boolean hasStalled(long elapsedNs, boolean memoryExhausted) {
        boolean inTheWay = outlet.isHolding() || (memoryExhausted && keepsMemory());
        return stall.advance(elapsedNs, inTheWay, outlet.progress()) >= hub.stallLimit.toNanos();
    }

    boolean keepsMemory() {
        return !outlet.isEmpty();
    }

    void join() {
        hub.router.add(interest);
        hub.mesh.want(terms.pattern());
    }

    void leave() {
        hub.router.remove(interest);
        hub.mesh.stopWanting(terms.pattern());
    }

    /** Moves to the outlet whatever waits elsewhere for this subscription alone. */
    void flush() {}

    final void stopIntake() {
        if (joined) {
            joined = false;
            leave();
            hub.lanes.onLeft(this);
        }
    }
}

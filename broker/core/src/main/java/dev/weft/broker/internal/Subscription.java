package dev.weft.broker.internal;

import dev.weft.broker.DropReason;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import org.jspecify.annotations.Nullable;

/** One client's subscription. This kind gets every message, and holds publishers when it is slow. */
class Subscription implements Sink {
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
    private final boolean continuesAnother;
    /** Null unless some subjects of its pattern are denied to its client. */
    private final @Nullable SubjectRules filter;

    private boolean joined;

    Subscription(Client client, int id, int credit, Terms terms) {
        this.client = client;
        this.id = id;
        this.terms = terms;
        hub = client.hub;
        continuesAnother = client.isArriving();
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
    }

    /** A peer's messages count from its answer to the sync, so that they have no holes; in a move, from its marker. */
    final boolean takesFrom(Party sender) {
        return client.takesFrom(sender)
                && (continuesAnother || !(sender instanceof Peer peer) || peer.syncedToken() >= syncToken);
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

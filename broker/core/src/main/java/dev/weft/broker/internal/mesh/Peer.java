package dev.weft.broker.internal.mesh;

import dev.weft.broker.PeerStatus;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.routing.Sink;
import dev.weft.broker.internal.session.Handshake;
import dev.weft.broker.internal.session.SendQueues;
import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.fabric.Text;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.sbe.Policy;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Another broker: what it wants, what it is known to have, and the one queue that all its interests share. */
public abstract class Peer extends SessionEndpoint implements Sink {
    private static final long OUT_OF_CHAINS_NS = TimeUnit.SECONDS.toNanos(10);

    /** Stands for it in a set of peers. */
    public final int slot;

    public final Receipts receipts;
    public final Outage outage;
    public boolean isStopping;

    /** Whether it has had no client or store, and will sync before it routes anything. */
    protected boolean isUnused;

    /** What it sends to, as in {@link RoutingTable#roots}. */
    protected long roots = -1;

    /** Whether it has not answered for long enough to call for an alarm. */
    boolean isMissed;

    protected final Mesh mesh;
    protected final PeerInterests interests;

    protected boolean hasAskedFirst;

    private final Shedder shedder;
    private final long joinedNs;
    private long inChainsFromNs;
    private int linkChanges;

    /** The latest of this broker's syncs that it has answered. */
    private long syncedToken;

    /** The time is until when it is known to have all, as in {@link Receipts}. */
    @SuppressWarnings("this-escape") // its parts only keep it for later
    protected Peer(Handshake handshake, long wholeNs, Mesh mesh, SendQueues queues) {
        super(handshake, SubjectRules.ALL, queues);
        this.mesh = mesh;
        joinedNs = mesh.clock.nanoTime();
        inChainsFromNs = joinedNs;
        slot = mesh.freeSlot();
        interests = new PeerInterests(this, mesh.table);
        shedder = new Shedder(this, mesh);
        receipts = new Receipts(this, wholeNs);
        outage = new Outage(this);
    }

    /** Whether it has shaken hands, and has neither fallen silent nor gone. */
    public final boolean isLive() {
        return session().wasOpened() && !outage.isOn() && session().endReason() == null;
    }

    @Override
    public final boolean isSilent() {
        return outage.isOn();
    }

    /** Whether it has sent its first sync, from the answer to which on its subscriptions take this broker's messages. */
    public final boolean hasAskedFirst() {
        return hasAskedFirst;
    }

    public final long heardNs() {
        return outage.heardNs();
    }

    /** Whether this may be the broker that has taken the place of the other. Names need not be unique. */
    public final boolean maySucceed(Peer other) {
        return !equals(other)
                && isLive()
                && remote.name().equals(other.remote.name())
                && remote.incarnation() != other.remote.incarnation()
                && joinedNs - other.session().silence().provenNs() >= 0;
    }

    public final long syncedToken() {
        return syncedToken;
    }

    /** Its first answer to a sync travels behind its interests, so they are all known from then on. */
    public final boolean isConnected() {
        return syncedToken > 0 && session().link() != null;
    }

    public final boolean mayBeInChains() {
        return isConnected() && mesh.clock.nanoTime() - inChainsFromNs >= 0;
    }

    /** For a while, so that one slow or unreachable peer does not delay every large message to the others. */
    public final void leaveOutOfChains() {
        inChainsFromNs = mesh.clock.nanoTime() + OUT_OF_CHAINS_NS;
    }

    public final PeerStatus status() {
        return new PeerStatus(
                remote.name(),
                fabric(),
                Text.printable(link().remote()),
                session().whyThisLink(),
                session().roundTripNs());
    }

    @Override
    public final void tick(long nowNs, long elapsedNs, boolean memoryExhausted) {
        super.tick(nowNs, elapsedNs, memoryExhausted);
        // It must hear that a slow start is over even if it sends nothing, since its clients would go on with it.
        tellHolds();
        receipts.tick();
        if (memoryExhausted) {
            outage.onShortOfMemory();
        }
        // A namesake with no link is not worth waiting for.
        if (session().wasOpened() && session().link() == null && mesh.hasSuccessor(this)) {
            session().end("It was restarted.");
        }
        boolean wasMissed = isMissed;
        isMissed = mesh.watch.misses(session());
        if (isMissed && !wasMissed) {
            mesh.watch.raise();
        }
        if (linkChanges != session().linkChanges()) {
            linkChanges = session().linkChanges();
            mesh.onLinksChanged(this);
        }
    }

    @Override
    public final boolean mayDoze() {
        return mesh.watch.letsDoze(this)
                && isLive()
                && isIdle()
                && !ingress().credit.startsSlowly();
    }

    protected final void setSynced(long token) {
        syncedToken = token;
        mesh.onSynced(this);
    }

    /** Tells it that this broker stops, and whether anything that it wanted may be lost. */
    public abstract void sayGoodbye();

    /** The mesh is full, so nothing is passed on. A store's own messages are of no use once they are old, and would crowd others out. */
    @Override
    public final boolean accepts(Endpoint sender, Route route) {
        return !sender.ingress().isPeer && !(route.isReserved && isSilent());
    }

    @Override
    public final boolean trySend(MessageView message, String fabric) {
        return sendQueue.trySend(message, fabric);
    }

    @Override
    public final void enqueue(QueuedMessage message, Interest interest) {
        if (interest.policy == Policy.HOLD) {
            sendQueue.enqueue(message, interest.pattern);
        } else {
            shedder.enqueue(message, interest);
        }
    }

    /** It decides for its own subscriptions. */
    @Override
    public final void onResent(
            QueuedMessage message, Interest interest, Publisher publisher, Publisher.Verdict verdict) {
        enqueue(message, interest);
    }

    @Override
    public final void onGap(QueuedMessage gap, Interest interest) {
        sendQueue.enqueue(gap, interest.policy == Policy.HOLD ? interest.pattern : null);
    }

    @Override
    public final @Nullable Endpoint owner() {
        return null;
    }

    @Override
    protected final void onQueued(QueuedMessage message) {
        if (outage.isOn()) {
            outage.onKept(message);
        }
    }
}

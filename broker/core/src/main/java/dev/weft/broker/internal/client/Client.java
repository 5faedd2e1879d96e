package dev.weft.broker.internal.client;

import dev.weft.broker.internal.access.ClientAccess;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.session.Handshake;
import dev.weft.broker.internal.session.SendQueues;
import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.fabric.Commons;
import dev.weft.protocol.gateway.GatewayLink;
import dev.weft.protocol.sbe.Role;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A connected service: its subscriptions, the calls that it has open, and where it stands in a move. */
public abstract class Client extends SessionEndpoint {
    public final ClientAccess access;

    /** Whether it speaks another protocol, through a gateway. */
    final boolean isOfGateway;

    /** Whether its subscriptions get what it publishes itself. */
    final boolean echoes;

    public boolean awaitsReport;

    /** Whether it has said that it has nowhere to move. */
    public boolean stays;

    public boolean hasPublished;

    protected final Int2ObjectHashMap<Subscription> own = new Int2ObjectHashMap<>();
    protected int resubscriptions;
    protected boolean leftInOrder;
    protected boolean hasRequested;
    protected boolean hasReplied;

    /** The move that this session is the old or the new end of. */
    protected @Nullable Move move;

    /** The clients whose end it must hear of. */
    final Set<Long> watched = new HashSet<>(0);

    private final Directory directory;
    private Stage stage;
    private boolean knowsOfMesh;
    private int unfinished;

    private enum Stage {
        ARRIVING,
        HERE,
        MOVED
    }

    protected Client(Handshake handshake, ClientAccess access, Directory directory, SendQueues queues) {
        super(handshake, access.rights.publish(), queues);
        this.access = access;
        isOfGateway = handshake.link() instanceof GatewayLink;
        echoes = !(handshake.link() instanceof GatewayLink gateway) || gateway.echoes();
        this.directory = directory;
        stage = remote.role() == Role.MOVER ? Stage.ARRIVING : Stage.HERE;
        hasRequested = stage == Stage.ARRIVING; // perhaps, in its last session
    }

    public final long id() {
        return remote.incarnation();
    }

    public final Collection<Subscription> subscriptions() {
        return own.values();
    }

    public final boolean isArriving() {
        return stage == Stage.ARRIVING;
    }

    public final boolean isHere() {
        return stage == Stage.HERE;
    }

    public final boolean hasLeftInOrder() {
        return leftInOrder;
    }

    /** Where it can meet others in a direct lane, if it may have one now. */
    public abstract @Nullable Commons commons();

    @Override
    public final boolean isSilent() {
        return session().isSilent();
    }

    @Override
    public final void watch(long clientId) {
        directory.watch(this, clientId);
    }

    public final void tellOfMesh() {
        if (!knowsOfMesh && !speaksVersion1()) {
            knowsOfMesh = true;
            recovery().meshed();
        }
    }

    /** The session that it has moved from ends by itself, once it has given its jobs back. */
    public final void onSuperseded() {
        if (stage != Stage.MOVED) {
            session().end("The client has connected again.");
        }
    }

    /** Whether another may wait for the rest of its replies. */
    protected final boolean mayOweReplies() {
        return hasReplied && !watched.isEmpty();
    }

    public final boolean hasMoved() {
        return stage == Stage.MOVED;
    }

    /** Whether the subscription that it is making may be one of its last session. A client of version 1 does not say. */
    final boolean isResubscribing() {
        return resubscriptions > 0 || speaksVersion1();
    }

    final boolean takesCaptures() {
        return !speaksVersion1() && !isOfGateway;
    }

    /** Whether its subscriptions get this sender's messages now. */
    final boolean takesFrom(Endpoint sender) {
        if (move == null) {
            return stage == Stage.HERE;
        }
        return move.isPastCut(sender) == (stage == Stage.ARRIVING);
    }

    /** Sends all that waits for the client, however slow its subscribers are, and a marker behind that. */
    final void onMovedAway(long moveId) {
        stage = Stage.MOVED;
        move = null;
        unfinished = own.size() + 1;
        Runnable onFinished = () -> {
            if (--unfinished == 0) {
                control().marker(moveId);
            }
        };
        own.values().forEach(subscription -> subscription.onMovedAway(onFinished));
        sendQueue.fence(onFinished);
    }

    final void onMovedHere(long moveId) {
        stage = Stage.HERE;
        move = null;
        control().marker(moveId);
    }

    final void onGone(long clientId) {
        watched.remove(clientId);
        sendQueue.fence(() -> control().presence(clientId, false));
    }

    final void onPeerLost() {
        if (hasRequested) {
            sendQueue.reportGap("A broker was lost.");
        }
    }

    /** Calls to a store are safe to make again, and must not wait for one whose broker may be dead. */
    final void onPeerSilent(Peer peer) {
        if (!speaksVersion1() && hasRequested) {
            recovery().silent(0);
            watched.stream()
                    .filter(clientId -> peer.equals(directory.find(clientId)))
                    .forEach(recovery()::silent);
        }
    }
}

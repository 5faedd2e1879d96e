package dev.weft.broker.internal.discovery;

import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.mesh.Watch;
import dev.weft.fabric.Loggers;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps clients from publishing, and subscriptions from becoming active, until a broker that has started knows what its peers want. After a
 * pause of its own it does likewise, since its peers may have gained subscriptions meanwhile.
 */
public final class Readiness {
    private static final System.Logger LOG = Loggers.of(Readiness.class);

    /** For brokers that know this one's address, or share its segment, to get in touch. */
    private static final long LISTENING_NS = TimeUnit.MILLISECONDS.toNanos(400);

    /** A link shows only after its handshake, and the first with TLS is slow. */
    private static final long LISTENING_WITH_TLS_NS = TimeUnit.SECONDS.toNanos(2);

    /** For an address at which nobody was found. */
    private static final long RETRYING_NS = TimeUnit.MILLISECONDS.toNanos(1500);

    private static final long LIMIT_NS = TimeUnit.SECONDS.toNanos(5);

    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final Mesh mesh;
    private final NanoClock clock;
    private final boolean usesTls;
    private long startNs;
    private boolean isOpen;
    private boolean awaitsCatalog;
    private boolean isStopping;
    private @Nullable String refusal;

    // The sync that ends the wait after a pause or at its first use, or zero, and when it was asked for.
    private long syncToken;
    private long syncNs;

    /** The peers that it had at its last pause, and whether one of them has not answered since. */
    private final List<Peer> asked = new ArrayList<>();

    private boolean hasMissedPeer;

    /** Until its first client or its store comes: the peers that it has told so, whose new subscriptions do not wait for it. */
    private @Nullable Set<Peer> toldUnused = new LinkedHashSet<>();

    public Readiness(Mesh mesh, NanoClock clock, boolean usesTls) {
        this.mesh = mesh;
        this.clock = clock;
        this.usesTls = usesTls;
        startNs = clock.nanoTime();
    }

    public boolean isOpen() {
        return isOpen;
    }

    /** Whether it has gone on after a pause without word from a peer, to which its clients may have moved. */
    public boolean hasMissedPeer() {
        return hasMissedPeer;
    }

    public boolean isStopping() {
        return isStopping;
    }

    public void onStopping() {
        isStopping = true;
    }

    public CompletionStage<Void> ready() {
        return ready.minimalCompletionStage();
    }

    @Nullable
    public String refusal() {
        return refusal;
    }

    /** Its fabrics may have taken long to open. */
    public void onListening() {
        startNs = clock.nanoTime();
    }

    /** Until its store has said what the streams capture, a client would not know to have its messages stored. */
    public void awaitCatalog(boolean awaits) {
        awaitsCatalog = awaits;
    }

    /** A broker that has just started is the slowest of a large mesh. */
    public void onPeerJoined(Peer peer, int itsPeers) {
        if (toldUnused != null && !Watch.isSmall(itsPeers)) {
            toldUnused.add(peer);
            peer.recovery().unused(true);
        }
    }

    public void onPeerLeft(Peer peer) {
        if (toldUnused != null) {
            toldUnused.remove(peer);
        }
    }

    /** Closes until the peers have told of the subscriptions that have not waited for it. */
    public void onUsed() {
        if (toldUnused != null && !toldUnused.isEmpty()) {
            toldUnused.forEach(peer -> peer.recovery().unused(false));
            awaitSync();
        }
        toldUnused = null;
    }

    /** Returns whether clients have been let publish, and must now be held. */
    public boolean onOwnPause() {
        if (mesh.size() == 0) {
            return false;
        }
        startNs = clock.nanoTime();
        awaitSync();
        mesh.tell(asked::add);
        return ready.isDone();
    }

    /** Returns whether it has just opened. */
    public boolean poll(long nowNs, Connector connector) {
        if (isOpen) {
            return false;
        }
        long waitedNs = nowNs - startNs;
        isOpen = (mesh.syncs.hasSynced(syncToken) || nowNs - syncNs > RETRYING_NS)
                && (ready.isDone() || hasMet(waitedNs, connector));
        if (isOpen) {
            hasMissedPeer = asked.stream().anyMatch(peer -> peer.syncedToken() < syncToken);
            asked.clear();
            ready.complete(null);
        }
        return isOpen;
    }

    private void awaitSync() {
        isOpen = false;
        syncToken = mesh.syncs.request();
        syncNs = clock.nanoTime();
    }

    private boolean hasMet(long waitedNs, Connector connector) {
        String rejection = connector.rejection(mesh.countLive());
        if (rejection != null && !rejection.equals(refusal)) {
            LOG.log(Level.ERROR, () -> "This broker does not serve, because it cannot join the mesh. " + rejection);
        }
        refusal = rejection;
        long listeningNs = usesTls && mesh.size() == 0 ? LISTENING_WITH_TLS_NS : LISTENING_NS;
        return rejection == null
                && !awaitsCatalog
                && (waitedNs >= LIMIT_NS
                        || ((waitedNs >= listeningNs || !connector.listensOnNetwork())
                                && mesh.hasMetAll()
                                && !connector.awaitsAny(waitedNs < RETRYING_NS)));
    }
}

package dev.weft.broker.internal.mesh;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The questions to all peers by which a broker learns that they know what it has told them, or have what it has sent. */
public final class Syncs {
    private final List<Peer> peers;

    /** Those that have not answered the last sync. */
    private final Set<Peer> behind = new LinkedHashSet<>();

    private final Map<Long, Barrier> barriers = new LinkedHashMap<>();
    private long lastBarrier;
    private long lastToken;
    private boolean syncDue;
    private boolean fenceDue;

    private record Barrier(Set<Peer> awaited, boolean awaitsSilent, Runnable action) {}

    Syncs(List<Peer> peers) {
        this.peers = peers;
    }

    /** Returns the token that {@link #hasSynced} once every live peer knows all that it has been told. */
    public long request() {
        syncDue = true;
        return lastToken + 1;
    }

    /** Has the answers to the next sync travel behind all that the peers have routed here by then. */
    public void requestFence() {
        fenceDue = true;
    }

    public boolean hasSynced(long token) {
        return noneLags(token, Peer::isLive);
    }

    /** Likewise, with the silent ones. */
    public boolean haveAllSynced(long token) {
        return noneLags(token, peer -> peer.session().wasOpened());
    }

    /** Likewise, without those that will ask again before they route anything. */
    public boolean havePublishersSynced(long token) {
        return noneLags(token, peer -> peer.isLive() && !peer.isUnused);
    }

    /** Likewise, with only those that have ever sent to a subject with one of these roots. */
    public boolean havePublishersSynced(long token, long roots) {
        return noneLags(token, peer -> peer.isLive() && (peer.roots & roots) != 0);
    }

    /** The peers that have not answered that sync, and perhaps some that have. */
    public Collection<Peer> mayLag(long token) {
        return token > lastToken ? peers : behind;
    }

    /** Acts once every live peer has all that was routed here before, and this broker has all that they had routed by then. */
    public void barrier(Runnable action) {
        long token = ++lastBarrier;
        var awaited = new HashSet<Peer>();
        for (Peer peer : peers) {
            if (peer.isLive()) {
                awaited.add(peer);
                peer.sendQueue.fence(() -> peer.control().barrier(token, false));
            }
        }
        if (awaited.isEmpty()) {
            action.run();
        } else {
            barriers.put(token, new Barrier(awaited, false, action));
        }
    }

    public void onBarrierPassed(Peer peer, long token) {
        Barrier barrier = barriers.get(token);
        if (barrier != null && barrier.awaited.remove(peer) && barrier.awaited.isEmpty()) {
            barriers.remove(token);
            barrier.action.run();
        }
    }

    /** Sends one sync for all the changes of this cycle. */
    void doWork() {
        if (syncDue) {
            syncDue = false;
            lastToken++;
            if (fenceDue) {
                fenceDue = false;
                peers.forEach(peer -> peer.recovery().fence());
            }
            peers.forEach(this::ask);
        }
    }

    /** Acts once this broker has all that the peer has routed so far, and not at all if the peer is lost first. */
    void awaitAllFrom(Peer peer, Runnable action) {
        barriers.put(++lastBarrier, new Barrier(new HashSet<>(List.of(peer)), true, action));
        peer.control().barrier(lastBarrier, false);
    }

    /** The others are not asked with it. It is given the last token, for it has been told all that went before. */
    public void onJoined(Peer newcomer) {
        if (lastToken == 0 || syncDue) {
            syncDue = true;
            behind.add(newcomer);
        } else {
            ask(newcomer);
        }
    }

    void onSynced(Peer peer) {
        if (peer.syncedToken() >= lastToken) {
            behind.remove(peer);
        }
    }

    public void onSilent(Peer peer) {
        for (long token : new ArrayList<>(barriers.keySet())) {
            Barrier barrier = barriers.get(token);
            if (barrier != null && !barrier.awaitsSilent) {
                onBarrierPassed(peer, token);
            }
        }
    }

    void onLeft(Peer peer) {
        behind.remove(peer);
        barriers.values().removeIf(barrier -> barrier.awaitsSilent && barrier.awaited.contains(peer));
        List.copyOf(barriers.keySet()).forEach(token -> onBarrierPassed(peer, token));
    }

    private void ask(Peer peer) {
        behind.add(peer);
        peer.control().sync(lastToken);
    }

    private boolean noneLags(long token, Predicate<Peer> counts) {
        for (Peer peer : mayLag(token)) {
            if (peer.syncedToken() < token && counts.test(peer)) {
                return false;
            }
        }
        return true;
    }
}

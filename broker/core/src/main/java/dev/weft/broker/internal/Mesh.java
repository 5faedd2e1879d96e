package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.PeerStatus;
import dev.weft.protocol.PeerEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The peers, and what they have been told that this broker wants. Each pattern is told once, however many want it. */
final class Mesh {

    private final List<Peer> peers = new ArrayList<>();

    private final Map<String, Integer> subscribersByPattern = new LinkedHashMap<>();
    private final Map<Long, Barrier> barriers = new LinkedHashMap<>();
    private long lastBarrier;
    private long lastToken;
    private boolean syncDue;
    private boolean fenceDue;
    private boolean hasHadPeer;

    private record Barrier(Set<Peer> awaited, boolean awaitsSilent, Runnable action) {}

    Peer peer(int index) {
        return peers.get(index);
    }

    void tell(Consumer<Peer> telling) {
        peers.forEach(telling);
    }

    boolean isLive(long incarnation) {
        Peer peer = find(incarnation);
        return peer != null && peer.isLive();
    }

    List<Long> liveIncarnations() {
        return peers.stream()
                .filter(Peer::isLive)
                .map(peer -> peer.remote.incarnation())
                .toList();
    }

    boolean anySilent() {
        return peers.stream().anyMatch(Peer::isSilent);
    }

    /** One that no peer has, while there is one. */
    long freeBit() {
        long taken = 0;
        for (Peer peer : peers) {
            taken |= peer.bit;
        }
        return taken == -1 ? 1L << peers.size() : Long.lowestOneBit(~taken);
    }

    /** Whether the mesh has room for one more, if need be by giving up a peer that is silent. */
    boolean makeRoom() {
        if (peers.stream().filter(peer -> peer.session().endReason() == null).count() < Budget.MAX_PEERS) {
            return true;
        }
        Optional<Peer> silent = peers.stream()
                .filter(peer -> peer.isSilent() && peer.session().endReason() == null)
                .findFirst();
        silent.ifPresent(peer -> peer.session().end("Another broker needed its place in the mesh."));
        return silent.isPresent();
    }

    /** Whether each peer and this broker know what the other wants. One whose handshake has failed counts for nothing. */
    boolean hasMetAll() {
        return peers.stream().allMatch(peer -> !peer.isLive() || (peer.syncedToken() > 0 && peer.hasAskedFirst()));
    }

    /** Whether those of these peers that live have all that was routed to them ahead of this place. */
    boolean haveReceived(long bits, long serial) {
        boolean all = true;
        for (int i = 0; bits != 0 && i < peers.size(); i++) {
            Peer peer = peers.get(i);
            all &= (bits & peer.bit) == 0 || !peer.isLive() || peer.receipts.hasReceived(serial);
        }
        return all;
    }

    int size() {
        return peers.size();
    }

    boolean hasHadPeer() {
        return hasHadPeer;
    }

    /** The living session with this incarnation, if there is one. */
    @Nullable
    Peer find(long incarnation) {
        for (Peer peer : peers) {
            if (peer.remote.incarnation() == incarnation && peer.session().endReason() == null) {
                return peer;
            }
        }
        return null;
    }

    /** The peer that has been met under this incarnation, also if its session has just ended, until that is cleared up. */
    @Nullable
    Peer findMet(long incarnation) {
        return peers.stream()
                .filter(peer -> peer.remote.incarnation() == incarnation && peer.syncedToken() > 0)
                .findFirst()
                .orElse(null);
    }

    /** The living session for which this broker has this id. */
    @Nullable
    Peer withSession(long sessionId) {
        for (int i = 0; i < peers.size(); i++) {
            Peer peer = peers.get(i);
            if (peer.session().id() == sessionId && peer.session().endReason() == null) {
                return peer;
            }
        }
        return null;
    }

    void add(Peer newcomer) {
        hasHadPeer = true;
        peers.add(newcomer);
        subscribersByPattern.keySet().forEach(pattern -> newcomer.control().interest(true, pattern.getBytes(UTF_8)));
        syncDue = true;
    }

    void tick(boolean memoryExhausted) {
        for (int i = 0; i < peers.size(); i++) {
            Peer peer = peers.get(i);
            peer.receipts.tick();
            if (memoryExhausted) {
                peer.outage.onShortOfMemory();
            }
            // A namesake with no link is not worth waiting for.
            if (peer.session().wasOpened() && peer.session().link() == null && hasSuccessor(peer)) {
                peer.session().end("It was restarted.");
            }
        }
    }

    void onSilent(Peer peer) {
        List.copyOf(barriers.keySet()).forEach(token -> {
            Barrier barrier = barriers.get(token);
            if (barrier != null && !barrier.awaitsSilent) {
                onBarrierPassed(peer, token);
            }
        });
    }

    void remove(Peer peer) {
        peers.remove(peer);
        barriers.values().removeIf(barrier -> barrier.awaitsSilent && barrier.awaited.contains(peer));
        List.copyOf(barriers.keySet()).forEach(token -> onBarrierPassed(peer, token));
    }

    /** Acts once every live peer has all that was routed here before, and this broker has all that they had routed by then. */
    void barrier(Runnable action) {
        long token = ++lastBarrier;
        var awaited = new HashSet<Peer>();
        for (Peer peer : peers) {
            if (peer.isLive()) {
                awaited.add(peer);
                peer.outlet.fence(() -> peer.control().barrier(token, false));
            }
        }
        if (awaited.isEmpty()) {
            action.run();
        } else {
            barriers.put(token, new Barrier(awaited, false, action));
        }
    }

    /** Acts once this broker has all that the peer has routed so far, and not at all if the peer is lost first. */
    void awaitAllFrom(Peer peer, Runnable action) {
        barriers.put(++lastBarrier, new Barrier(new HashSet<>(List.of(peer)), true, action));
        peer.control().barrier(lastBarrier, false);
    }

    void onBarrierPassed(Peer peer, long token) {
        Barrier barrier = barriers.get(token);
        if (barrier != null && barrier.awaited.remove(peer) && barrier.awaited.isEmpty()) {
            barriers.remove(token);
            barrier.action.run();
        }
    }

    void want(byte[] pattern) {
        if (subscribersByPattern.merge(new String(pattern, UTF_8), 1, Integer::sum) == 1) {
            peers.forEach(peer -> peer.control().interest(true, pattern));
        }
    }

    /** Returns the token that {@link #hasSynced} once every live peer knows all that it has been told. */
    long requestSync() {
        syncDue = true;
        return lastToken + 1;
    }

    /** Has the answers to the next sync travel behind all that the peers have routed here by then. */
    void requestFence() {
        fenceDue = true;
    }

    void stopWanting(byte[] pattern) {
        if (subscribersByPattern.computeIfPresent(
                        new String(pattern, UTF_8), (key, count) -> count == 1 ? null : count - 1)
                == null) {
            peers.forEach(peer -> peer.control().interest(false, pattern));
        }
    }

    boolean hasSynced(long token) {
        for (int i = 0; i < peers.size(); i++) {
            Peer peer = peers.get(i);
            if (peer.isLive() && peer.syncedToken() < token) {
                return false;
            }
        }
        return true;
    }

    /** Likewise, with the silent ones. */
    boolean haveAllSynced(long token) {
        for (int i = 0; i < peers.size(); i++) {
            if (peers.get(i).session().wasOpened() && peers.get(i).syncedToken() < token) {
                return false;
            }
        }
        return true;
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
            peers.forEach(peer -> peer.control().sync(lastToken));
        }
    }

    List<PeerStatus> status() {
        return peers.stream().filter(Peer::isConnected).map(Peer::status).toList();
    }

    List<PeerEntry> entries() {
        var entries = new ArrayList<PeerEntry>();
        for (Peer peer : peers) {
            if (peer.isConnected()) {
                PeerStatus status = peer.status();
                entries.add(new PeerEntry(
                        status.name(),
                        status.fabric(),
                        status.address(),
                        status.why(),
                        status.roundTripNs(),
                        peer.remote.incarnation()));
            }
        }
        return entries;
    }

    boolean hasSuccessor(Peer peer) {
        return peers.stream().anyMatch(other -> other.maySucceed(peer));
    }
}

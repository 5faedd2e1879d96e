package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.PeerStatus;
import dev.weft.protocol.PeerEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The peers, and what they have been told that this broker wants. Each pattern is told once, however many want it. */
final class Mesh {
    private static final int MAX_LOST = 1024;

    private final List<Peer> peers = new ArrayList<>();
    private final ArrayDeque<Long> lost = new ArrayDeque<>();
    private final Map<String, Integer> subscribersByPattern = new LinkedHashMap<>();
    private final Map<Long, Barrier> barriers = new LinkedHashMap<>();
    private long lastBarrier;
    private long lastToken;
    private boolean syncDue;

    private record Barrier(Set<Peer> awaited, Runnable action) {}

    Peer peer(int index) {
        return peers.get(index);
    }

    void tell(Consumer<Peer> telling) {
        peers.forEach(telling);
    }

    boolean has(long incarnation) {
        return find(incarnation) != null;
    }

    int size() {
        return peers.size();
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
        for (Peer peer : peers) {
            // Names need not be unique, but a namesake with no link is not worth waiting for.
            if (peer.remote.name().equals(newcomer.remote.name())
                    && peer.session().wasOpened()
                    && peer.session().link() == null) {
                peer.session().end("It was restarted.");
            }
        }
        peers.add(newcomer);
        subscribersByPattern.keySet().forEach(pattern -> newcomer.control().interest(true, pattern.getBytes(UTF_8)));
        syncDue = true;
    }

    void onLost(Peer peer) {
        lost.add(peer.remote.incarnation());
        if (lost.size() > MAX_LOST) {
            lost.remove();
        }
    }

    /** Whether its last session with this incarnation ended in a gap. */
    boolean hasLost(long incarnation) {
        return lost.contains(incarnation) && !has(incarnation);
    }

    void onStoppedInOrder(Peer peer) {
        lost.removeIf(incarnation -> incarnation == peer.remote.incarnation());
    }

    void remove(Peer peer) {
        peers.remove(peer);
        List.copyOf(barriers.keySet()).forEach(token -> onBarrierPassed(peer, token));
    }

    /** Acts once every peer has all that was routed here before, and this broker has all that they had routed by then. */
    void barrier(Runnable action) {
        long token = ++lastBarrier;
        var awaited = new HashSet<Peer>();
        for (Peer peer : peers) {
            if (peer.session().wasOpened()) {
                awaited.add(peer);
                peer.outlet.fence(() -> peer.control().barrier(token, false));
            }
        }
        if (awaited.isEmpty()) {
            action.run();
        } else {
            barriers.put(token, new Barrier(awaited, action));
        }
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

    /** Returns the token that {@link #hasSynced} once every peer knows all that it has been told. */
    long requestSync() {
        syncDue = true;
        return lastToken + 1;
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
            if (peer.session().wasOpened() && peer.syncedToken() < token) {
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
            peers.forEach(peer -> peer.control().sync(lastToken));
        }
    }

    void sayGoodbye(boolean clientsLeftInOrder) {
        peers.forEach(peer -> peer.sayGoodbye(clientsLeftInOrder));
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
}

package dev.weft.broker.internal.mesh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.PeerStatus;
import dev.weft.broker.internal.flow.MemoryBudget;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.protocol.PeerEntry;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.StreamSubjects;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** The peers, and what they have been told that this broker wants. Each pattern is told once for each policy, however many want it. */
public final class Mesh {

    /** Two ends of a session fall silent to each other within a ping and a few ticks. */
    private static final long SKEW_NS = TimeUnit.MILLISECONDS.toNanos(600);

    /** The shortest time without a word after which another broker may confirm messages without this one. */
    public final long marginNs;

    final RoutingTable table;
    final MemoryBudget budget;
    final MessagePool messages;
    final Counters counters;
    final NanoClock clock;

    private final List<Peer> peers = new ArrayList<>();

    private final Map<Wish, Integer> subscribers = new LinkedHashMap<>();
    private final Map<Long, Barrier> barriers = new LinkedHashMap<>();
    private long lastBarrier;
    private long lastToken;
    private boolean syncDue;
    private boolean fenceDue;
    private boolean hasHadPeer;

    private record Barrier(Set<Peer> awaited, boolean awaitsSilent, Runnable action) {}

    /** A pattern, and what a peer may do with its messages when the link is too slow. */
    public record Wish(Policy policy, int bufferBytes, String pattern) {
        /** Stands for HOLD with subscribers who {@linkplain Interest#answers answer} requests. */
        public static final Policy ANSWERS = Policy.RESPONDER;

        /** Stores have flow control of their own, which would take a drop for a fault of the network. */
        public static Wish of(Policy policy, int bufferBytes, byte[] pattern) {
            boolean drops = (policy == Policy.DROP_OLDEST || policy == Policy.LATEST || policy == Policy.FAIL)
                    && !StreamSubjects.isReserved(pattern, pattern.length);
            return new Wish(
                    drops || policy == ANSWERS ? policy : Policy.HOLD,
                    drops ? bufferBytes : 0,
                    new String(pattern, UTF_8));
        }

        public static Wish of(Terms terms) {
            return of(terms.policy(), terms.maxBytes(), terms.pattern());
        }

        private void tell(Peer peer, boolean wanted) {
            peer.control().interest(wanted, policy, bufferBytes, pattern.getBytes(UTF_8));
        }
    }

    public Mesh(
            Duration silenceLimit,
            RoutingTable table,
            MemoryBudget budget,
            MessagePool messages,
            Counters counters,
            NanoClock clock) {
        marginNs = silenceLimit.toNanos() - SKEW_NS;
        this.table = table;
        this.budget = budget;
        this.messages = messages;
        this.counters = counters;
        this.clock = clock;
    }

    public Peer peer(int index) {
        return peers.get(index);
    }

    public void tell(Consumer<Peer> telling) {
        peers.forEach(telling);
    }

    public boolean isLive(long incarnation) {
        Peer peer = find(incarnation);
        return peer != null && peer.isLive();
    }

    public List<Long> liveIncarnations() {
        return peers.stream()
                .filter(Peer::isLive)
                .map(peer -> peer.remote.incarnation())
                .toList();
    }

    public boolean anySilent() {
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
    public boolean makeRoom() {
        if (peers.stream().filter(peer -> peer.session().endReason() == null).count() < MemoryBudget.MAX_PEERS) {
            return true;
        }
        Optional<Peer> silent = peers.stream()
                .filter(peer -> peer.isSilent() && peer.session().endReason() == null)
                .findFirst();
        silent.ifPresent(peer -> peer.session().end("Another broker needed its place in the mesh."));
        return silent.isPresent();
    }

    /** Whether each peer and this broker know what the other wants. One whose handshake has failed counts for nothing. */
    public boolean hasMetAll() {
        return peers.stream().allMatch(peer -> !peer.isLive() || (peer.syncedToken() > 0 && peer.hasAskedFirst()));
    }

    /** Whether those of these peers that live have all that was routed to them ahead of this place. */
    public boolean haveReceived(long bits, long serial) {
        boolean all = true;
        for (int i = 0; bits != 0 && i < peers.size(); i++) {
            Peer peer = peers.get(i);
            all &= (bits & peer.bit) == 0 || !peer.isLive() || peer.receipts.hasReceived(serial);
        }
        return all;
    }

    public int size() {
        return peers.size();
    }

    public boolean hasHadPeer() {
        return hasHadPeer;
    }

    /** The living session with this incarnation, if there is one. */
    @Nullable
    public Peer find(long incarnation) {
        for (Peer peer : peers) {
            if (peer.remote.incarnation() == incarnation && peer.session().endReason() == null) {
                return peer;
            }
        }
        return null;
    }

    /** The peer that has been met under this incarnation, also if its session has just ended, until that is cleared up. */
    @Nullable
    public Peer findMet(long incarnation) {
        return peers.stream()
                .filter(peer -> peer.remote.incarnation() == incarnation && peer.syncedToken() > 0)
                .findFirst()
                .orElse(null);
    }

    /** The living session for which this broker has this id. */
    @Nullable
    public Peer withSession(long sessionId) {
        for (int i = 0; i < peers.size(); i++) {
            Peer peer = peers.get(i);
            if (peer.session().id() == sessionId && peer.session().endReason() == null) {
                return peer;
            }
        }
        return null;
    }

    public void add(Peer newcomer) {
        hasHadPeer = true;
        peers.add(newcomer);
        subscribers.keySet().forEach(wish -> wish.tell(newcomer, true));
        syncDue = true;
    }

    public void tick(boolean memoryExhausted) {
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

    public void onSilent(Peer peer) {
        List.copyOf(barriers.keySet()).forEach(token -> {
            Barrier barrier = barriers.get(token);
            if (barrier != null && !barrier.awaitsSilent) {
                onBarrierPassed(peer, token);
            }
        });
    }

    public void remove(Peer peer) {
        peers.remove(peer);
        barriers.values().removeIf(barrier -> barrier.awaitsSilent && barrier.awaited.contains(peer));
        List.copyOf(barriers.keySet()).forEach(token -> onBarrierPassed(peer, token));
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

    /** Acts once this broker has all that the peer has routed so far, and not at all if the peer is lost first. */
    void awaitAllFrom(Peer peer, Runnable action) {
        barriers.put(++lastBarrier, new Barrier(new HashSet<>(List.of(peer)), true, action));
        peer.control().barrier(lastBarrier, false);
    }

    public void onBarrierPassed(Peer peer, long token) {
        Barrier barrier = barriers.get(token);
        if (barrier != null && barrier.awaited.remove(peer) && barrier.awaited.isEmpty()) {
            barriers.remove(token);
            barrier.action.run();
        }
    }

    public void want(Wish wish) {
        if (subscribers.merge(wish, 1, Integer::sum) == 1) {
            peers.forEach(peer -> wish.tell(peer, true));
        }
    }

    /** Returns the token that {@link #hasSynced} once every live peer knows all that it has been told. */
    public long requestSync() {
        syncDue = true;
        return lastToken + 1;
    }

    /** Has the answers to the next sync travel behind all that the peers have routed here by then. */
    public void requestFence() {
        fenceDue = true;
    }

    public void stopWanting(Wish wish) {
        if (subscribers.computeIfPresent(wish, (key, count) -> count == 1 ? null : count - 1) == null) {
            peers.forEach(peer -> wish.tell(peer, false));
        }
    }

    public boolean hasSynced(long token) {
        for (int i = 0; i < peers.size(); i++) {
            Peer peer = peers.get(i);
            if (peer.isLive() && peer.syncedToken() < token) {
                return false;
            }
        }
        return true;
    }

    /** Likewise, with the silent ones. */
    public boolean haveAllSynced(long token) {
        for (int i = 0; i < peers.size(); i++) {
            if (peers.get(i).session().wasOpened() && peers.get(i).syncedToken() < token) {
                return false;
            }
        }
        return true;
    }

    /** Sends one sync for all the changes of this cycle. */
    public void doWork() {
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

    public List<PeerStatus> status() {
        return peers.stream().filter(Peer::isConnected).map(Peer::status).toList();
    }

    public List<PeerEntry> entries() {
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

    public boolean hasSuccessor(Peer peer) {
        return peers.stream().anyMatch(other -> other.maySucceed(peer));
    }
}

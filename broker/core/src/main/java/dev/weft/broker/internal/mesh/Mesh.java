package dev.weft.broker.internal.mesh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.PeerStatus;
import dev.weft.broker.internal.flow.MemoryBudget;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.protocol.PeerEntry;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.StreamSubjects;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongHashSet;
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

    public final Syncs syncs;
    public final Watch watch;
    private final List<Peer> peers = new ArrayList<>();

    /** By their slots, which are used again. */
    private final List<@Nullable Peer> slots = new ArrayList<>();

    /** The latest session with each incarnation. */
    private final NavigableMap<Long, Peer> ring = new TreeMap<>();

    private final Long2ObjectHashMap<Peer> met = new Long2ObjectHashMap<>();
    private final Long2ObjectHashMap<Peer> bySession = new Long2ObjectHashMap<>();
    private final List<Peer> silent = new ArrayList<>();
    private final Map<Wish, Integer> subscribers = new LinkedHashMap<>();
    private final LongHashSet relinked = new LongHashSet();
    private boolean hasHadPeer;
    private long toldRoots;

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
            long incarnation,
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
        syncs = new Syncs(peers);
        watch = new Watch(incarnation, ring, silenceLimit, marginNs, clock.nanoTime());
    }

    /** Tells the peers of this cycle's changes. */
    public void doWork() {
        if (toldRoots != table.roots()) {
            toldRoots = table.roots();
            peers.forEach(peer -> peer.recovery().roots(toldRoots));
        }
        syncs.doWork();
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

    public long countLive() {
        return peers.stream().filter(Peer::isLive).count();
    }

    public List<Long> liveIncarnations() {
        return peers.stream()
                .filter(Peer::isLive)
                .map(peer -> peer.remote.incarnation())
                .toList();
    }

    public List<Peer> silent() {
        return silent;
    }

    /** Acts on those of a set, whose members are {@linkplain Peer#slot slots}. */
    public void tell(BitSet some, Consumer<Peer> telling) {
        for (int slot = some.nextSetBit(0); slot >= 0; slot = some.nextSetBit(slot + 1)) {
            Peer peer = slots.get(slot);
            if (peer != null) {
                telling.accept(peer);
            }
        }
    }

    /** Tells of each broker that has come or gone since the last call, or a link to which has. */
    public void pollLinkChanges(LongConsumer incarnations) {
        if (!relinked.isEmpty()) {
            relinked.forEachLong(incarnations);
            relinked.clear();
        }
    }

    void onLinksChanged(Peer peer) {
        relinked.add(peer.remote.incarnation());
    }

    int freeSlot() {
        if (!slots.contains(null)) {
            slots.add(null);
        }
        return slots.indexOf(null);
    }

    /** Whether the mesh has room for one more, if need be by giving up a peer that is silent, or whose handshake was cut short. */
    public boolean makeRoom() {
        if (peers.size() < Wire.MAX_PEERS
                || peers.stream()
                                .filter(peer -> peer.session().endReason() == null)
                                .count()
                        < Wire.MAX_PEERS) {
            return true;
        }
        Optional<Peer> oldest = Stream.concat(
                        peers.stream().filter(peer -> !peer.session().wasOpened()), silent.stream())
                .filter(peer ->
                        peer.session().endReason() == null && !peer.session().isShakingHands())
                .findFirst();
        oldest.ifPresent(peer -> peer.session().end("Another broker needed its place in the mesh."));
        return oldest.isPresent();
    }

    /** Whether each peer and this broker know what the other wants. One whose handshake has failed counts for nothing. */
    public boolean hasMetAll() {
        return peers.stream().allMatch(peer -> !peer.isLive() || (peer.syncedToken() > 0 && peer.hasAskedFirst()));
    }

    /** Whether those of these peers that live have all that was routed to them ahead of this place. */
    public boolean haveReceived(BitSet some, long serial) {
        boolean all = true;
        for (int slot = some.nextSetBit(0); slot >= 0; slot = some.nextSetBit(slot + 1)) {
            Peer peer = slots.get(slot);
            all &= peer == null || !peer.isLive() || peer.receipts.hasReceived(serial);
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
        return ifLiving(ring.get(incarnation));
    }

    /** The peer that has been met under this incarnation, also if its session has just ended, until that is cleared up. */
    @Nullable
    public Peer findMet(long incarnation) {
        return met.get(incarnation);
    }

    /** The living session for which this broker has this id. */
    @Nullable
    public Peer withSession(long sessionId) {
        return ifLiving(bySession.get(sessionId));
    }

    public void add(Peer newcomer) {
        hasHadPeer = true;
        peers.add(newcomer);
        slots.set(newcomer.slot, newcomer);
        ring.put(newcomer.remote.incarnation(), newcomer);
        bySession.put(newcomer.session().id(), newcomer);
        subscribers.keySet().forEach(wish -> wish.tell(newcomer, true));
        newcomer.recovery().roots(toldRoots);
    }

    void onSynced(Peer peer) {
        met.put(peer.remote.incarnation(), peer);
        syncs.onSynced(peer);
    }

    void onSilenceChanged(Peer peer) {
        if (peer.isSilent()) {
            silent.add(peer);
        } else {
            silent.remove(peer);
        }
    }

    public void remove(Peer peer, boolean inOrder) {
        onLinksChanged(peer);
        peers.remove(peer);
        slots.set(peer.slot, null);
        ring.remove(peer.remote.incarnation(), peer);
        met.remove(peer.remote.incarnation(), peer);
        bySession.remove(peer.session().id());
        silent.remove(peer);
        if (!inOrder && peer.session().wasOpened() && !peer.isMissed) {
            watch.onLostEarly(peer);
        }
        syncs.onLeft(peer);
    }

    public void want(Wish wish) {
        if (subscribers.merge(wish, 1, Integer::sum) == 1) {
            peers.forEach(peer -> wish.tell(peer, true));
        }
    }

    public void stopWanting(Wish wish) {
        if (subscribers.computeIfPresent(wish, (key, count) -> count == 1 ? null : count - 1) == null) {
            peers.forEach(peer -> wish.tell(peer, false));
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

    private static @Nullable Peer ifLiving(@Nullable Peer peer) {
        return peer == null || peer.session().endReason() != null ? null : peer;
    }
}

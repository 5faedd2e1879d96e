package dev.weft.broker.internal.recovery;

import dev.weft.broker.internal.client.Subscriptions;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.routing.Journal;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.Wire;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/**
 * Covers the loss that takes two faults: a broker confirms messages while it is apart from this one, and is gone before they meet again. Its
 * {@link Journal} has gone with it, so any subscription may have missed something.
 *
 * <p>Those who lose a broker, its peers and its publishers, say when they last heard from it. If that is well after this broker did, it
 * lived on without this one.
 */
public final class LostBrokers {
    private static final int MAX = 1024;
    private static final long MEMORY_NS = TimeUnit.MINUTES.toNanos(10);

    private static final byte[] ANY_SUBJECT = {Subjects.ANY_REST};

    private final Mesh mesh;
    private final Subscriptions subscriptions;
    private final Journal journal;
    private final NanoClock clock;
    private final long self;

    /** Brokers that were peers, or that others have told of. The oldest first, like the next. */
    private final Map<Long, Former> former = new LinkedHashMap<>();

    private final Map<Long, Long> toPassOn = new LinkedHashMap<>();
    private final Map<Long, Long> suspects = new LinkedHashMap<>();

    /** Those that have stopped owing their peers nothing. Only the keys matter. */
    private final Map<Long, Boolean> discharged = new LinkedHashMap<>();

    /** By name, when each peer was last heard that has been lost and not replaced. */
    private final Map<String, Long> lostNs = new LinkedHashMap<>();

    /**
     * @param heardNs until when this broker has, or has reported a gap for, all that the other confirmed
     * @param wholeNs as in {@link Receipts}
     */
    private record Former(boolean wasPeer, long heardNs, long wholeNs) {}

    public LostBrokers(Mesh mesh, Subscriptions subscriptions, Journal journal, NanoClock clock, long self) {
        this.mesh = mesh;
        this.subscriptions = subscriptions;
        this.journal = journal;
        this.clock = clock;
        this.self = self;
    }

    boolean hasMet(long incarnation) {
        Former known = former.get(incarnation);
        return mesh.findMet(incarnation) != null || (known != null && known.wasPeer);
    }

    boolean isDischarged(Peer peer) {
        return discharged.containsKey(peer.remote.incarnation());
    }

    /** Or {@link Journal#NEVER}. */
    public long wholeNsOf(long incarnation) {
        Former known = former.get(incarnation);
        return known == null ? Journal.NEVER : known.wholeNs;
    }

    /** Whether its clients have published since it last heard from a peer that is silent or lost. */
    public boolean owes() {
        long nowNs = clock.nanoTime();
        boolean owes = !lostNs.isEmpty()
                && lostNs.values().stream()
                        .anyMatch(heardNs -> nowNs - heardNs < MEMORY_NS && hasPublishedSince(heardNs));
        for (int i = 0; i < mesh.silent().size(); i++) {
            owes |= hasPublishedSince(mesh.silent().get(i).heardNs());
        }
        return owes;
    }

    /**
     * A broker has stopped, owing its peers nothing.
     *
     * @param isFromItself if so, its few witnesses tell the others, since it may not have reached them all */
    public void onDischarged(long incarnation, boolean isFromItself) {
        remember(discharged, incarnation, true);
        suspects.remove(incarnation);
        Peer stopped = mesh.find(incarnation);
        if (isFromItself && stopped != null && mesh.watch.isWitnessOf(stopped)) {
            mesh.tell(peer -> peer.recovery().discharged(incarnation));
        } else if (stopped != null) {
            stopped.session().wake(); // its goodbye may never come
        }
    }

    public void onPeerJoined(Peer peer) {
        long nowNs = clock.nanoTime();
        toPassOn.values().removeIf(seenNs -> nowNs - seenNs > MEMORY_NS);
        toPassOn.forEach((incarnation, seenNs) -> peer.recovery().sighting(incarnation, nowNs - seenNs));
    }

    /** Its journal has answered for all that went before. */
    public void onPeerSynced(Peer peer) {
        suspects.remove(peer.remote.incarnation());
        lostNs.remove(peer.remote.name());
    }

    /**
     * Tells the other peers when it was last heard.
     *
     * @param mayOwe whether it may have confirmed messages that it has not sent here. If it lives, it is soon back to say which */
    public void onPeerLeft(Peer peer, boolean inOrder, long heardNs, long wholeNs, boolean mayOwe) {
        long incarnation = peer.remote.incarnation();
        Former known = former.get(incarnation);
        remember(
                former,
                incarnation,
                new Former(true, known == null || heardNs - known.heardNs > 0 ? heardNs : known.heardNs, wholeNs));
        if (!inOrder && !mesh.hasSuccessor(peer)) {
            remember(lostNs, peer.remote.name(), heardNs);
        }
        if (mayOwe && !discharged.containsKey(incarnation)) {
            suspects.put(incarnation, clock.nanoTime() + Publishers.RECONNECT_NS);
        }
        if (!inOrder || !discharged.containsKey(incarnation) || mesh.watch.isWitnessOf(peer)) {
            passOn(incarnation, heardNs);
        } else {
            remember(toPassOn, incarnation, heardNs);
        }
    }

    /**
     * Somebody has heard from a broker so long ago.
     *
     * @param isNews whether the peers have yet to hear of it */
    public void onSighting(long incarnation, long ageNs, boolean isNews) {
        long seenNs = clock.nanoTime() - ageNs;
        if (isNews) {
            passOn(incarnation, seenNs);
        }
        Peer peer = mesh.findMet(incarnation);
        Former known = former.get(incarnation);
        long marginNs = mesh.marginNs;
        if (incarnation != self
                && !(discharged.containsKey(incarnation) && hasMet(incarnation))
                && (peer == null || seenNs - peer.heardNs() > marginNs)
                && (known == null || seenNs - known.heardNs > marginNs)) {
            if (peer != null) {
                peer.outage.onSighted();
            }
            reportGap(incarnation, seenNs);
        }
    }

    public void tick(long nowNs) {
        if (!suspects.isEmpty()) {
            for (long incarnation : List.copyOf(suspects.keySet())) {
                if (nowNs - suspects.getOrDefault(incarnation, nowNs) >= 0) {
                    reportGap(incarnation, nowNs);
                }
            }
        }
    }

    private void reportGap(long incarnation, long seenNs) {
        suspects.remove(incarnation);
        remember(former, incarnation, new Former(hasMet(incarnation), seenNs, wholeNsOf(incarnation)));
        subscriptions.reportGap(
                each -> each.wasActiveAt(seenNs),
                "Messages may be missing. A broker took them while it was apart from this one, and has gone.");
    }

    private void passOn(long incarnation, long seenNs) {
        Long known = toPassOn.get(incarnation);
        if (known == null || seenNs - known > Wire.TICK_NS) {
            remember(toPassOn, incarnation, seenNs);
            mesh.tell(peer -> peer.recovery().sighting(incarnation, clock.nanoTime() - seenNs));
        }
    }

    private boolean hasPublishedSince(long timeNs) {
        long publishedNs = journal.lastPublishedNs(ANY_SUBJECT);
        return publishedNs != Journal.NEVER && publishedNs - timeNs >= 0;
    }

    private static <K, V> void remember(Map<K, V> map, K key, V value) {
        map.remove(key);
        map.put(key, value);
        if (map.size() > MAX) {
            map.remove(map.keySet().iterator().next());
        }
    }
}

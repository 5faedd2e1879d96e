package dev.weft.broker.internal;

import dev.weft.protocol.Wire;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Covers the loss that takes two faults: a broker confirms messages while it is apart from this one, and is gone before they meet again. Its
 * {@link Journal} has gone with it, so any subscription may have missed something.
 *
 * <p>Those who lose a broker, its peers and its publishers, say when they last heard from it. If that is well after this broker did, it
 * lived on without this one.
 */
final class Sightings {
    private static final int MAX = 1024;
    private static final long MEMORY_NS = TimeUnit.MINUTES.toNanos(10);

    /** Two ends of a session fall silent to each other within a ping and a few ticks. */
    private static final long SKEW_NS = TimeUnit.MILLISECONDS.toNanos(600);

    private final Hub hub;
    private final long self;

    /** Brokers that were peers, or that others have told of. The oldest first, like the next. */
    private final Map<Long, Former> former = new LinkedHashMap<>();

    private final Map<Long, Long> toPassOn = new LinkedHashMap<>();
    private final Map<Long, Long> suspects = new LinkedHashMap<>();

    /**
     * @param heardNs until when this broker has, or has reported a gap for, all that the other confirmed
     * @param wholeNs as in {@link Receipts}
     */
    private record Former(boolean wasPeer, long heardNs, long wholeNs) {}

    Sightings(Hub hub, long self) {
        this.hub = hub;
        this.self = self;
    }

    /** The shortest time without a word after which another broker may confirm messages without this one. */
    static long marginNs(long silenceLimitNs) {
        return silenceLimitNs - SKEW_NS;
    }

    boolean hasMet(long incarnation) {
        Former known = former.get(incarnation);
        return hub.mesh.findMet(incarnation) != null || (known != null && known.wasPeer);
    }

    /** Or {@link Journal#NEVER}. */
    long wholeNsOf(long incarnation) {
        Former known = former.get(incarnation);
        return known == null ? Journal.NEVER : known.wholeNs;
    }

    void onPeerJoined(Peer peer) {
        long nowNs = hub.clock.nanoTime();
        toPassOn.values().removeIf(seenNs -> nowNs - seenNs > MEMORY_NS);
        toPassOn.forEach((incarnation, seenNs) -> peer.recovery().sighting(incarnation, nowNs - seenNs));
    }

    /** Its journal has answered for all that went before. */
    void onPeerSynced(Peer peer) {
        suspects.remove(peer.remote.incarnation());
    }

    /** @param mayOwe whether it may have confirmed messages that it has not sent here. If it lives, it is soon back to say which */
    void onPeerLeft(Peer peer, long heardNs, long wholeNs, boolean mayOwe) {
        long incarnation = peer.remote.incarnation();
        Former known = former.get(incarnation);
        remember(
                former,
                incarnation,
                new Former(true, known == null || heardNs - known.heardNs > 0 ? heardNs : known.heardNs, wholeNs));
        if (mayOwe) {
            suspects.put(incarnation, hub.clock.nanoTime() + Publishers.RECONNECT_NS);
        }
        passOn(incarnation, hub.clock.nanoTime() - peer.session().silentNs());
    }

    void onSighting(Party from, long incarnation, long ageNs) {
        long seenNs = hub.clock.nanoTime() - ageNs;
        if (!from.isPeer()) {
            passOn(incarnation, seenNs);
        }
        Peer peer = hub.mesh.findMet(incarnation);
        Former known = former.get(incarnation);
        long marginNs = marginNs(hub.silenceLimitNs);
        if (incarnation != self
                && (peer == null || seenNs - peer.heardNs() > marginNs)
                && (known == null || seenNs - known.heardNs > marginNs)) {
            reportGap(incarnation, seenNs);
        }
    }

    void tick(long nowNs) {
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
        hub.subscriptions.reportGap(
                each -> each.wasActiveAt(seenNs),
                "Messages may be missing. A broker took them while it was apart from this one, and has gone.");
    }

    private void passOn(long incarnation, long seenNs) {
        Long known = toPassOn.get(incarnation);
        if (known == null || seenNs - known > Wire.TICK_NS) {
            remember(toPassOn, incarnation, seenNs);
            hub.mesh.tell(peer -> peer.recovery().sighting(incarnation, hub.clock.nanoTime() - seenNs));
        }
    }

    private static <V> void remember(Map<Long, V> map, long incarnation, V value) {
        map.remove(incarnation);
        map.put(incarnation, value);
        if (map.size() > MAX) {
            map.remove(map.keySet().iterator().next());
        }
    }
}

package dev.weft.broker.internal.mesh;

import dev.weft.protocol.Session;
import dev.weft.protocol.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds failures in a large mesh, where idle sessions are dormant and send no pings.
 *
 * <p>The brokers form a ring by their incarnations, and each keeps its sessions with four others awake, its two neighbours among them. So
 * however the mesh is cut, a broker on each side misses an answer. So does one that has something to send. Whoever misses an answer raises
 * an alarm, which each broker passes on once. It wakes every session, so each broker then sees for itself whom it can reach.
 */
public final class Watch {
    private static final int MOST_PEERS_WITHOUT_DORMANCY = 8;
    private static final long THIRD_OF_THE_RING = Long.divideUnsigned(-1, 3);

    /** For so long after an alarm no other is needed, since sessions stay awake for twice as long. */
    private static final long ALARM_NS = TimeUnit.SECONDS.toNanos(1);

    /** Any shorter, and the wait for the next ping would look like a failure. */
    private static final long LEAST_PATIENCE_NS = 5 * Wire.TICK_NS;

    private final long self;
    private final NavigableMap<Long, Peer> ring;

    /**
     * How long an answer may be missing before an alarm. A link may fail, and the broker that notices be cut off just before its alarm. Then
     * its watchers must raise theirs before it can confirm a message without the peer. So this is under half the silence limit.
     */
    private final long patienceNs;

    private final boolean hasTimeForAlarms;

    /**
     * How long before an alarm a dormant session is taken to have last worked. That is within the mesh's margin, so that a broker that dies at
     * the very moment of an alarm does not seem to have lived on without this one.
     */
    private final long doubtNs;

    private final List<Peer> watched = new ArrayList<>();
    private long alarms;
    private long alarmNs;
    private long tickNs;

    /** When a peer that was given up early would have been missed. */
    private @Nullable Long dueNs;

    Watch(long self, NavigableMap<Long, Peer> ring, Duration silenceLimit, long marginNs, long nowNs) {
        this.self = self;
        this.ring = ring;
        long longestPatienceNs = (silenceLimit.toNanos() - 5 * Wire.TICK_NS) / 2;
        hasTimeForAlarms = longestPatienceNs >= LEAST_PATIENCE_NS;
        patienceNs = Math.max(LEAST_PATIENCE_NS, longestPatienceNs);
        doubtNs = marginNs - 2 * Wire.TICK_NS;
        alarmNs = nowNs - 2 * ALARM_NS;
        tickNs = nowNs;
    }

    public static boolean isSmall(int peers) {
        return peers <= MOST_PEERS_WITHOUT_DORMANCY;
    }

    /** The number of the mesh's last alarm. */
    public long alarms() {
        return alarms;
    }

    public void onAlarm(long number) {
        if (number > alarms) {
            alarms = number;
            alarmNs = tickNs;
            doubtAll();
            ring.values().forEach(peer -> peer.recovery().alarm(number));
        }
    }

    /** An alarm may have come at any time since the last tick. */
    public void doubtAll() {
        ring.values().forEach(peer -> peer.session().doubtSince(tickNs - doubtNs));
    }

    /** Whether this broker is one of the few that tell all others when the peer has stopped in good order. */
    public boolean isWitnessOf(Peer peer) {
        return watched.isEmpty() || watched.contains(peer);
    }

    boolean letsDoze(Peer peer) {
        return hasTimeForAlarms && !isSmall(ring.size()) && tickNs - alarmNs >= 2 * ALARM_NS && !watched.contains(peer);
    }

    /** A peer on this host is pinged too seldom to be missed before it is silent. */
    boolean misses(Session session) {
        return session.wasOpened()
                && (session.isSilent() || (session.silence().nanos() > patienceNs && !session.sharesClock()));
    }

    void raise() {
        if (tickNs - alarmNs >= ALARM_NS) {
            onAlarm(alarms + 1);
        }
    }

    void onLostEarly(Peer peer) {
        dueNs = dueNs == null ? Long.valueOf(peer.session().silence().heardNs() + patienceNs) : dueNs;
    }

    public void tick(long nowNs) {
        tickNs = nowNs;
        if (dueNs != null && nowNs - dueNs >= 0) {
            dueNs = null;
            raise();
        }
        watched.clear();
        if (isSmall(ring.size())) {
            ring.values().forEach(Watch::wake);
            return;
        }
        for (int third = 0; third < 3; third++) {
            watchFirst(ring.tailMap(self + third * THIRD_OF_THE_RING).values(), ring.values());
        }
        watchFirst(
                ring.descendingMap().tailMap(self).values(),
                ring.descendingMap().values());
    }

    private void watchFirst(Collection<Peer> ahead, Collection<Peer> fromTheStart) {
        for (Collection<Peer> peers : List.of(ahead, fromTheStart)) {
            for (Peer peer : peers) {
                if (peer.isLive()) {
                    watched.add(peer);
                    wake(peer);
                    return;
                }
            }
        }
    }

    private static void wake(Peer peer) {
        if (peer.session().isDormant()) {
            peer.session().wake();
        }
    }
}

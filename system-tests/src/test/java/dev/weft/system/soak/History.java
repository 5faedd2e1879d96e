package dev.weft.system.soak;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * When promises were suspended. A <i>break</i> is a gap, a lost connection or a killed process. A <i>change</i> loses nothing:
 * a member comes or goes, a client moves, brokers are apart, or one stops in good order. Both last until the next <i>calm</i>, at which every
 * flow has carried something that was sent after them. So no verdict depends on the machine's speed.
 */
final class History {
    private final TreeSet<Long> breaks = new TreeSet<>();
    private final TreeSet<Long> changes = new TreeSet<>();

    private final Set<String> connected = new HashSet<>();
    private final Set<String> gone = new HashSet<>();

    /** By the time at which each was reached, the time after which its messages were sent. */
    private final TreeMap<Long, Long> calms = new TreeMap<>();

    void onBreak(long ns) {
        breaks.add(ns);
        onChange(ns);
    }

    void onChange(long ns) {
        changes.add(ns);
    }

    void onConnected(String connection, long ns) {
        connected.add(connection);
        onChange(ns);
    }

    void onGone(String service) {
        gone.add(service);
    }

    void onCalm(long sinceNs, long nowNs) {
        calms.put(nowNs, sinceNs);
    }

    /** Whether the service of this connection, source or subscription has ended. */
    boolean isGone(String name) {
        return gone.contains(Note.serviceOf(name));
    }

    boolean hasConnected(String connection) {
        return connected.contains(connection);
    }

    /** The later of this time and that of the last break or change. */
    long quietSince(long ns) {
        return changes.isEmpty() ? ns : Math.max(ns, changes.last());
    }

    /** Whether a break was in effect at this time, or has come since. */
    boolean isBrokenSince(long ns) {
        return breaks.higher(calmBefore(ns)) != null;
    }

    boolean hasChangedSince(long ns) {
        return changes.higher(calmBefore(ns)) != null;
    }

    boolean hasBeenCalmBetween(long fromNs, long toNs) {
        return calmBefore(toNs) > fromNs;
    }

    /** Up to when all had been settled at this time. */
    long calmBefore(long ns) {
        Map.Entry<Long, Long> calm = calms.floorEntry(ns);
        return calm == null ? Long.MIN_VALUE : calm.getValue();
    }
}

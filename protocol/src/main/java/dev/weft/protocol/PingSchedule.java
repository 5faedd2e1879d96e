package dev.weft.protocol;

import java.util.concurrent.TimeUnit;

/** When a session pings. */
final class PingSchedule {
    /** The longest wait between pings. On one host it is the only one. */
    static final long SLOW_INTERVAL_NS = TimeUnit.SECONDS.toNanos(3);

    /** Over a network. A pause of a second, this interval and two ticks must fit the default silence limit. */
    private static final long ONLY_LINK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(300);

    /** Where there is another link to change to. */
    private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private long lastPingNs;
    private long lastSignNs;

    /** The first ping is due at once. */
    PingSchedule(long nowNs) {
        lastPingNs = nowNs - SLOW_INTERVAL_NS;
    }

    /** Whether a ping is due at this tick. If so, it counts as sent. */
    boolean take(long nowNs, boolean local, int links) {
        // Half a tick early, or a tick that comes a little sooner than the last would make a ping wait for the next.
        long earlyNs = nowNs + Wire.TICK_NS / 2;
        long networkPingNs = links > 1 ? lastPingNs + INTERVAL_NS : lastSignNs + ONLY_LINK_INTERVAL_NS;
        boolean due = earlyNs - lastPingNs >= SLOW_INTERVAL_NS || (!local && earlyNs - networkPingNs >= 0);
        if (due) {
            lastPingNs = nowNs;
            lastSignNs = nowNs;
        }
        return due;
    }

    /** On an only link any frame is a sign of life, so the answers to one end's pings spare the other its own. */
    void onAnswered(long nowNs) {
        lastSignNs = nowNs;
    }
}

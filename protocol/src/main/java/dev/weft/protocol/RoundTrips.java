package dev.weft.protocol;

/** What pings on a session's link in use have measured, through both ends' polling threads. */
final class RoundTrips {
    private final long[] recentNs = new long[4];
    private long count;
    private long latestNs;
    private long oneWayNs;

    void add(long roundTripNs) {
        latestNs = roundTripNs;
        recentNs[(int) (count++ % recentNs.length)] = roundTripNs;
        long shortestNs = roundTripNs;
        for (long ns : recentNs) {
            shortestNs = ns > 0 ? Math.min(shortestNs, ns) : shortestNs;
        }
        oneWayNs = shortestNs / 2;
    }

    long count() {
        return count;
    }

    long latestNs() {
        return latestNs;
    }

    long oneWayNs() {
        return oneWayNs;
    }
}

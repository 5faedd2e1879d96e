package dev.weft.broker;

import dev.weft.fabric.Internal;

/** Hears a broker's latency samples, on its polling thread, so it must be quick and must not throw. */
@Internal
public interface LatencyListener {
    /** Ignores every sample. */
    LatencyListener NONE = new LatencyListener() {
        @Override
        public void onDelivery(String fabric, long nanos) {}

        @Override
        public void onRoundTrip(String fabric, long nanos) {}
    };

    /**
     * The time from publishing until the broker handed the message to a subscriber's link, waiting included. Each hop
     * between hosts counts as half of that link's round trip.
     *
     * @param fabric where the message came in
     */
    void onDelivery(String fabric, long nanos);

    /** A round trip to a client or peer, through both ends' polling threads. */
    void onRoundTrip(String fabric, long nanos);
}

package dev.weft.broker.internal;

import dev.weft.broker.LatencyListener;
import org.agrona.concurrent.NanoClock;

/** The parts of one broker that all its clients, peers and outlets share. */
record Hub(
        Router router,
        Holds holds,
        Backlog backlog,
        Budget budget,
        Counters counters,
        LatencyListener latencies,
        NanoClock clock) {}

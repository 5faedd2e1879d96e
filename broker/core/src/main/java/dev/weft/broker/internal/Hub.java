package dev.weft.broker.internal;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.LatencyListener;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.NanoClock;

/** The parts of one broker that all its clients, peers and outlets share. */
final class Hub {
    final Holds holds = new Holds();
    final Backlog backlog = new Backlog();
    final MessageStore store = new MessageStore();
    final Mesh mesh = new Mesh();
    final Relays relays = new Relays(mesh);

    final Directory directory = new Directory(mesh);
    final Budget budget;
    final Counters counters;
    final LatencyHistogram latencies;
    final NanoClock clock;
    final Duration stallLimit;
    final Moves moves;
    final Router router;
    final Groups groups;
    final Subscriptions subscriptions;
    final Lanes lanes;
    final Spinners spinners;
    final Gate gate;
    final Journal journal;
    final Publishers publishers;
    final Sightings sightings;
    final Readiness readiness;
    final Captures captures;
    final Duration groupGrace;
    final long silenceLimitNs;

    /** When the present cycle began. */
    long cycleNs;

    boolean isStopping;

    volatile BooleanSupplier isStoreComing = () -> false;

    Hub(BrokerSettings settings, long incarnation, Counters counters, LatencyListener latencies, NanoClock clock) {
        this.counters = counters;
        this.latencies = new LatencyHistogram(latencies);
        this.clock = clock;
        budget = new Budget(settings);
        gate = new Gate(settings.permissions(), counters);
        stallLimit = settings.stallLimit();
        groupGrace = settings.groupGrace();
        silenceLimitNs = settings.mesh().silenceLimit().toNanos();
        cycleNs = clock.nanoTime();
        journal = new Journal(clock);
        readiness = new Readiness(mesh, clock, settings.tlsDir() != null);
        captures = new Captures(mesh, directory);
        spinners = new Spinners(settings.tuning().polling().neverSleeps());
        // These keep the hub for later, and do not use it yet.
        moves = new Moves(this);
        publishers = new Publishers(this);
        sightings = new Sightings(this, incarnation);
        router = new Router(this);
        groups = new Groups(this);
        subscriptions = new Subscriptions(this);
        lanes = new Lanes(settings.tuning().lanes());
    }
}

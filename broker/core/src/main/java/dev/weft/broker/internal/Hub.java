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
    final Absentees absentees = new Absentees(mesh);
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
    volatile BooleanSupplier isStoreComing = () -> false;

    Hub(BrokerSettings settings, Counters counters, LatencyListener latencies, NanoClock clock) {
        this.counters = counters;
        this.latencies = new LatencyHistogram(latencies);
        this.clock = clock;
        budget = new Budget(settings);
        gate = new Gate(settings.permissions(), counters);
        stallLimit = settings.stallLimit();
        spinners = new Spinners(settings.tuning().polling().neverSleeps());
        // These keep the hub for later, and do not use it yet.
        moves = new Moves(this);
        router = new Router(this);
        groups = new Groups(this);
        subscriptions = new Subscriptions(this);
        lanes = new Lanes(settings.tuning().lanes());
    }
}

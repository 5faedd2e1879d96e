package dev.weft.protocol.tls;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Counts every failure of a fabric's TLS links, and logs one of each kind now and then, since strangers can cause them. */
final class Refusals {
    private static final System.Logger LOG = Loggers.of(Refusals.class);
    private static final long LOG_INTERVAL_NS = TimeUnit.SECONDS.toNanos(10);

    private final Map<Event, Long> loggedNs = new EnumMap<>(Event.class);
    private final FabricCounters counters;

    Refusals(FabricCounters counters) {
        this.counters = counters;
    }

    /** The failure of a link that was dialled is for its owner to tell. */
    void report(Failure failure, boolean accepted, long nowNs) {
        counters.increment(failure.event());
        Long lastNs = loggedNs.get(failure.event());
        if (accepted && (lastNs == null || nowNs - lastNs >= LOG_INTERVAL_NS)) {
            loggedNs.put(failure.event(), nowNs);
            LOG.log(System.Logger.Level.WARNING, () -> Text.printable("Closed a link: " + failure.reason()));
        }
    }
}

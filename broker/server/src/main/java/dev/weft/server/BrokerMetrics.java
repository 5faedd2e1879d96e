package dev.weft.server;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerCounters;
import dev.weft.broker.BrokerStatus;
import dev.weft.broker.Denial;
import dev.weft.broker.Direction;
import dev.weft.broker.DropReason;
import dev.weft.broker.LatencyListener;
import dev.weft.fabric.FabricCounters.Event;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/** The broker's meters. Counters and gauges are read when scraped, so only sampled latencies cost the broker time. */
final class BrokerMetrics implements LatencyListener {
    /** 250 ns, 500 ns, 1 µs, 2.5 µs and so on to 10 s. */
    private static final Duration[] BUCKETS = LongStream.iterate(100, ns -> ns <= 1_000_000_000L, ns -> ns * 10)
            .flatMap(ns -> LongStream.of(ns * 5 / 2, ns * 5, ns * 10))
            .mapToObj(Duration::ofNanos)
            .toArray(Duration[]::new);

    private volatile Map<String, Timer> deliveries = Map.of();
    private volatile Map<String, Timer> roundTrips = Map.of();

    /** Registers every series at once, so that none appears only with its first event. */
    void register(Broker broker, MeterRegistry registry) {
        BrokerCounters counters = broker.counters();
        for (String fabric : counters.fabrics()) {
            registerTraffic(counters, fabric, registry);
        }
        for (DropReason reason : DropReason.values()) {
            FunctionCounter.builder("weft.messages.dropped", counters, c -> (double) c.dropped(reason))
                    .description("Messages that were not delivered")
                    .tag("reason", label(reason))
                    .register(registry);
        }
        for (Denial denial : Denial.values()) {
            FunctionCounter.builder("weft.denied", counters, c -> (double) c.denied(denial))
                    .description("What permissions have refused to clients")
                    .tag("action", label(denial))
                    .register(registry);
        }
        FunctionCounter.builder("weft.failovers", counters, c -> (double) c.failovers())
                .description("How often messages to a peer have left a link that failed")
                .register(registry);
        FunctionCounter.builder("weft.gaps", counters, c -> (double) c.gaps())
                .description("How often subscriptions were told that messages may be missing")
                .register(registry);
        FunctionCounter.builder("weft.internal.errors", counters, c -> (double) c.internalErrors())
                .description("Frames that brought out a bug in the broker")
                .register(registry);
        FunctionCounter.builder("weft.lane.messages", counters, c -> (double) c.laneMessages())
                .description("Messages that a reader took from a direct lane")
                .register(registry);
        Gauge.builder("weft.lanes", counters, c -> (double) c.lanes())
                .description("Open direct lanes")
                .strongReference(true)
                .register(registry);
        deliveries = timers("weft.delivery.latency", "Sampled time to deliver a message", counters, registry);
        roundTrips =
                timers("weft.link.round.trip", "Round trips of the links to clients and peers", counters, registry);

        gauge("weft.clients", "Connected clients", BrokerStatus::clients, broker, registry);
        gauge("weft.subscriptions", "Active subscriptions", BrokerStatus::subscriptions, broker, registry);
        gauge("weft.peers", "Connected brokers", status -> status.peers().size(), broker, registry);
        gauge("weft.holds", "Patterns whose publishers are held", BrokerStatus::holds, broker, registry);
        gauge("weft.memory.used.bytes", "Bytes of queued messages", BrokerStatus::memoryUsedBytes, broker, registry);
        gauge("weft.memory.budget.bytes", "The memory budget", BrokerStatus::memoryBudgetBytes, broker, registry);
    }

    @Override
    public void onDelivery(String fabric, long nanos) {
        record(deliveries, fabric, nanos);
    }

    @Override
    public void onRoundTrip(String fabric, long nanos) {
        record(roundTrips, fabric, nanos);
    }

    private static void record(Map<String, Timer> timers, String fabric, long nanos) {
        Timer timer = timers.get(fabric);
        if (timer != null) {
            timer.record(nanos, TimeUnit.NANOSECONDS);
        }
    }

    private static void registerTraffic(BrokerCounters counters, String fabric, MeterRegistry registry) {
        for (Direction direction : Direction.values()) {
            FunctionCounter.builder("weft.messages", counters, c -> (double) c.messages(fabric, direction))
                    .description("Messages into and out of the broker")
                    .tags("fabric", fabric, "direction", label(direction))
                    .register(registry);
            FunctionCounter.builder("weft.message.bytes", counters, c -> (double) c.bytes(fabric, direction))
                    .description("Bytes of messages into and out of the broker")
                    .tags("fabric", fabric, "direction", label(direction))
                    .register(registry);
        }
        FunctionCounter.builder(
                        "weft.link.retransmits", counters, c -> (double) c.fabricEvents(fabric, Event.RETRANSMIT))
                .description("Packets sent again for want of an acknowledgement")
                .tag("fabric", fabric)
                .register(registry);
        FunctionCounter.builder("weft.ring.drops", counters, c -> (double) c.fabricEvents(fabric, Event.RING_DROP))
                .description("Frames that the kernel dropped because the receive ring was full")
                .tag("fabric", fabric)
                .register(registry);
        for (Event event : EnumSet.complementOf(EnumSet.of(Event.RETRANSMIT, Event.RING_DROP))) {
            FunctionCounter.builder("weft.link.rejects", counters, c -> (double) c.fabricEvents(fabric, event))
                    .description("Packets and newcomers that a fabric has turned away")
                    .tags("fabric", fabric, "reason", label(event))
                    .register(registry);
        }
    }

    private static Map<String, Timer> timers(
            String name, String description, BrokerCounters counters, MeterRegistry registry) {
        Map<String, Timer> timers = new HashMap<>();
        for (String fabric : counters.fabrics()) {
            timers.put(
                    fabric,
                    Timer.builder(name)
                            .description(description)
                            .tag("fabric", fabric)
                            .serviceLevelObjectives(BUCKETS)
                            .register(registry));
        }
        return Map.copyOf(timers);
    }

    private static void gauge(
            String name,
            String description,
            ToDoubleFunction<BrokerStatus> value,
            Broker broker,
            MeterRegistry registry) {
        Gauge.builder(name, () -> value.applyAsDouble(broker.status()))
                .description(description)
                .register(registry);
    }

    private static String label(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}

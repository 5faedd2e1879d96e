package dev.weft.client.internal.metrics;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.internal.message.Topic;
import dev.weft.protocol.sbe.Kind;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/** A client's meters. Clients that share a registry add to the same ones. Its methods are safe from any thread, except where they say so. */
public final class Meters {
    private final MeterRegistry registry;
    private final NanoClock clock;
    private final Map<String, PatternMeters> byPattern = new ConcurrentHashMap<>();
    private final BoundedTags patterns = new BoundedTags();
    private final Map<Kind, Sent> sent = new EnumMap<>(Kind.class);
    private final Map<String, Timer> requests = new ConcurrentHashMap<>();
    private final Counter held;
    private final Counter reconnects;
    private final Counter moves;
    private final SummedGauge connected;

    // Guarded by the client's lock.
    private boolean wasConnected;

    private boolean wasHolding;
    private long lastCycleNs;

    private record Sent(Counter messages, Counter bytes) {}

    public Meters(MeterRegistry registry, NanoClock clock) {
        this.registry = registry;
        this.clock = clock;
        Map.of(Kind.PUBLISH, "publish", Kind.REQUEST, "request", Kind.STREAM_REQUEST, "request", Kind.REPLY, "reply")
                .forEach((kind, name) -> sent.put(
                        kind,
                        new Sent(
                                Counter.builder("weft.client.sent.messages")
                                        .description("Messages that have left")
                                        .tag("kind", name)
                                        .register(registry),
                                Counter.builder("weft.client.sent.bytes")
                                        .description("Their payloads' bytes")
                                        .tag("kind", name)
                                        .register(registry))));
        held = Counter.builder("weft.client.held")
                .description("Time in which some message could not be sent")
                .baseUnit("seconds")
                .register(registry);
        reconnects = Counter.builder("weft.client.reconnects")
                .description("Connections made after one was lost")
                .register(registry);
        moves = Counter.builder("weft.client.moves")
                .description("Changes of broker that lost nothing")
                .register(registry);
        connected = SummedGauge.of(registry, "weft.client.connected", "Clients that have a broker", Tags.empty());
    }

    public PatternMeters of(String pattern) {
        return byPattern.computeIfAbsent(patterns.tagOf(pattern), name -> new PatternMeters(registry, name, clock));
    }

    /** The length has the headers in it. */
    public void onSent(Topic topic, int length) {
        Sent counters = sent.get(topic.kind);
        if (counters != null) {
            counters.messages.increment();
            counters.bytes.increment(length - topic.headersLength());
        }
    }

    public void onRequestEnded(long startNs, String outcome) {
        requests.computeIfAbsent(
                        outcome,
                        name -> Timer.builder("weft.client.requests")
                                .description("From a request until its reply, or the end of its replies")
                                .tag("outcome", name.toLowerCase(Locale.ROOT))
                                .register(registry))
                .record(clock.nanoTime() - startNs, TimeUnit.NANOSECONDS);
    }

    public void onHeld(long nanos) {
        held.increment(nanos / 1e9);
    }

    /** Needs the lock. */
    public void onCycle(long nowNs, boolean isHolding) {
        if (wasHolding) {
            onHeld(nowNs - lastCycleNs);
        }
        wasHolding = isHolding;
        lastCycleNs = nowNs;
    }

    /** Needs the lock. */
    public void onConnection(ConnectionEvent.Type type) {
        if (type == ConnectionEvent.Type.MOVED) {
            moves.increment();
        } else if (type == ConnectionEvent.Type.CONNECTED) {
            reconnects.increment(wasConnected ? 1 : 0);
            wasConnected = true;
            connected.add(this, () -> 1);
        } else {
            connected.remove(this);
        }
    }
}

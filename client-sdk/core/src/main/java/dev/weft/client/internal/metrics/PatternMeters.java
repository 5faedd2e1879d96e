package dev.weft.client.internal.metrics;

import dev.weft.client.internal.message.MessageBatch;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import org.agrona.concurrent.NanoClock;

/** The meters of all of a client's subscriptions to one pattern. */
public final class PatternMeters {
    public final Counter drops;
    public final Counter gaps;

    private final NanoClock clock;
    private final Counter messages;
    private final Counter bytes;
    private final Timer latency;
    private final SummedGauge demand;

    PatternMeters(MeterRegistry registry, String pattern, NanoClock clock) {
        this.clock = clock;
        Tags tags = Tags.of("pattern", pattern);
        messages = Counter.builder("weft.client.received.messages")
                .description("Messages that subscribers and responders were given")
                .tags(tags)
                .register(registry);
        bytes = Counter.builder("weft.client.received.bytes")
                .description("Their payloads' bytes")
                .tags(tags)
                .register(registry);
        drops = Counter.builder("weft.client.dropped.messages")
                .description("Messages that an overflow policy dropped")
                .tags(tags)
                .register(registry);
        gaps = Counter.builder("weft.client.gaps")
                .description("Places at which messages may be missing")
                .tags(tags)
                .register(registry);
        latency = Timer.builder("weft.client.delivery.latency")
                .description("Sampled time from publishing until the subscriber has the message")
                .tags(tags)
                .register(registry);
        demand = SummedGauge.of(registry, "weft.client.demand", "Messages that were asked for and have not come", tags);
    }

    /** Counts the batch's present message. */
    public void onMessage(MessageBatch batch) {
        messages.increment();
        bytes.increment(batch.payloadLength());
        if (batch.isSample()) {
            latency.record(batch.takeAgeNs(clock.nanoTime()), TimeUnit.NANOSECONDS);
        }
    }

    public void onOpened(Object subscription, DoubleSupplier itsDemand) {
        demand.add(subscription, itsDemand);
    }

    public void onClosed(Object subscription) {
        demand.remove(subscription);
    }
}

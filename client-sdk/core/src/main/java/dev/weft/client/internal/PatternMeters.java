package dev.weft.client.internal;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/** The meters of all of a client's subscriptions to one pattern. */
final class PatternMeters {
    final Counter drops;
    final Counter gaps;

    private final NanoClock clock;
    private final Counter messages;
    private final Counter bytes;
    private final Timer latency;
    private final Level demand;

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
        demand = Level.of(registry, "weft.client.demand", "Messages that were asked for and have not come", tags);
    }

    /** Counts what the recipient is given. */
    Recipient around(Recipient recipient) {
        return new Recipient() {
            @Override
            public void onMessage(Parcel parcel) {
                messages.increment();
                bytes.increment(parcel.payloadLength());
                if (parcel.isSample()) {
                    latency.record(parcel.takeAgeNs(clock.nanoTime()), TimeUnit.NANOSECONDS);
                }
                recipient.onMessage(parcel);
            }

            @Override
            public void onError(Throwable error) {
                recipient.onError(error);
            }

            @Override
            public void onComplete() {
                recipient.onComplete();
            }

            @Override
            public void onLateError(Throwable error) {
                recipient.onLateError(error);
            }
        };
    }

    void onOpened(Delivery delivery) {
        demand.add(
                delivery,
                () -> delivery.requested == Long.MAX_VALUE
                        ? Double.POSITIVE_INFINITY
                        : Math.max(0, delivery.unmetDemand()));
    }

    void onClosed(Delivery delivery) {
        demand.remove(delivery);
    }
}

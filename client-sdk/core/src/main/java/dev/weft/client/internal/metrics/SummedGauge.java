package dev.weft.client.internal.metrics;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;

/** A gauge that is the sum of its parts. A registry keeps only the first gauge of a name, so its clients share one. */
final class SummedGauge {
    private static final Map<MeterRegistry, Map<List<Object>, SummedGauge>> ALL = new WeakHashMap<>();

    private final Map<Object, DoubleSupplier> parts = new ConcurrentHashMap<>();

    private SummedGauge() {}

    static synchronized SummedGauge of(MeterRegistry registry, String name, String description, Tags tags) {
        SummedGauge level = ALL.computeIfAbsent(registry, first -> new HashMap<>())
                .computeIfAbsent(List.of(name, tags), first -> new SummedGauge());
        Gauge.builder(name, level, SummedGauge::sum)
                .description(description)
                .tags(tags)
                .register(registry);
        return level;
    }

    void add(Object owner, DoubleSupplier part) {
        parts.put(owner, part);
    }

    void remove(Object owner) {
        parts.remove(owner);
    }

    private double sum() {
        return parts.values().stream().mapToDouble(DoubleSupplier::getAsDouble).sum();
    }
}

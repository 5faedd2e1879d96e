package dev.weft.server;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The meters of every broker of the process, told apart by the label {@code partition} if there are several. */
final class PartitionMetrics {
    private final Map<String, BrokerMetrics> byPartition = new HashMap<>();

    BrokerMetrics of(String partition) {
        return byPartition.computeIfAbsent(partition, _ -> new BrokerMetrics());
    }

    void register(List<NamedBroker> brokers, MeterRegistry registry) {
        for (NamedBroker each : brokers) {
            of(each.partition())
                    .register(each.broker(), brokers.size() == 1 ? registry : labelled(registry, each.partition()));
        }
    }

    private static MeterRegistry labelled(MeterRegistry registry, String partition) {
        var view = new CompositeMeterRegistry(registry.config().clock(), List.of(registry));
        view.config().commonTags("partition", partition);
        return view;
    }
}

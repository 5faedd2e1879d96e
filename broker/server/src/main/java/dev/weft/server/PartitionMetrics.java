package dev.weft.server;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The meters of every broker of the process, told apart by the label {@code partition} if there are several. */
final class PartitionMetrics {
    private final Map<String, BrokerMetrics> byPartition = new HashMap<>();
    private final @Nullable Path tlsDir;

    PartitionMetrics(@Nullable Path tlsDir) {
        this.tlsDir = tlsDir;
    }

    BrokerMetrics of(String partition) {
        return byPartition.computeIfAbsent(partition, _ -> new BrokerMetrics());
    }

    void register(List<NamedBroker> brokers, Map<String, StoreWatch> stores, PrometheusMeterRegistry registry) {
        for (NamedBroker each : brokers) {
            Tags tags = brokers.size() == 1 ? Tags.empty() : Tags.of("partition", each.partition());
            MeterRegistry view = tags.equals(Tags.empty()) ? registry : labelled(registry, tags);
            of(each.partition()).register(each.broker(), view);
            registry.getPrometheusRegistry()
                    .register(new ReportMetrics(each.broker()::report, stores.get(each.partition()), tags));
            // Partitions have the main broker's certificate, which would otherwise raise an alert for each.
            if (tlsDir != null && each.partition().equals(NamedBroker.MAIN)) {
                new CertificateMetrics(tlsDir).register(view);
            }
        }
    }

    private static MeterRegistry labelled(MeterRegistry registry, Tags tags) {
        var view = new CompositeMeterRegistry(registry.config().clock(), List.of(registry));
        view.config().commonTags(tags);
        return view;
    }
}

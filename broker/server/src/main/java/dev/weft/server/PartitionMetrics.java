package dev.weft.server;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The meters of every broker of the process, told apart by the label {@code partition} if there are several. */
final class PartitionMetrics {
    /** The partitions that the caller of the running scrape may inspect. A registry hands its collectors no argument. */
    private static final ScopedValue<List<String>> INSPECTED = ScopedValue.newInstance();

    private static final MediaType FORMAT = MediaType.valueOf("text/plain;version=0.0.4;charset=utf-8");

    private final Map<String, BrokerMetrics> byPartition = new HashMap<>();

    BrokerMetrics of(String partition) {
        return byPartition.computeIfAbsent(partition, _ -> new BrokerMetrics());
    }

    void register(
            List<NamedBroker> brokers,
            Map<String, StoreWatch> stores,
            FileMetrics files,
            PrometheusMeterRegistry registry) {
        for (NamedBroker each : brokers) {
            Tags tags = brokers.size() == 1 ? Tags.empty() : Tags.of("partition", each.partition());
            MeterRegistry view = tags.equals(Tags.empty()) ? registry : labelled(registry, tags);
            of(each.partition()).register(each.broker(), view);
            registry.getPrometheusRegistry()
                    .register(new ReportMetrics(
                            each.broker()::report,
                            stores.get(each.partition()),
                            tags,
                            () -> INSPECTED.get().contains(each.partition())));
            if (each.nats().isPresent()) {
                Gauge.builder("weft.nats.clients", each.nats().get()::clientCount)
                        .description("Connected NATS clients")
                        .register(view);
            }
            // Partitions have the main broker's files, which would otherwise raise an alert for each.
            if (each.partition().equals(NamedBroker.MAIN)) {
                files.register(view);
            }
        }
    }

    /** Stands in for Actuator's endpoint, which gives every caller the same. */
    static RouterFunction<ServerResponse> route(Supplier<PrometheusMeterRegistry> registry, Inspectors inspectors) {
        return RouterFunctions.route(RequestPredicates.GET("/actuator/prometheus"), request -> {
            List<String> partitions =
                    inspectors.partitionsFor(request.exchange().getRequest());
            return Mono.fromCallable(
                            () -> ScopedValue.where(INSPECTED, partitions).call(registry.get()::scrape))
                    .subscribeOn(Schedulers.boundedElastic())
                    .flatMap(ServerResponse.ok().contentType(FORMAT).cacheControl(CacheControl.noStore())::bodyValue);
        });
    }

    private static MeterRegistry labelled(MeterRegistry registry, Tags tags) {
        var view = new CompositeMeterRegistry(registry.config().clock(), List.of(registry));
        view.config().commonTags(tags);
        return view;
    }
}

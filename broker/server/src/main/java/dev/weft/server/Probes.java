package dev.weft.server;

import dev.weft.protocol.tls.TlsDirectory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** The parts of {@code /actuator/health}, and its groups {@code liveness} and {@code readiness}. */
final class Probes implements AutoCloseable {
    private final List<Pulse> pulses = new ArrayList<>();
    private final Map<String, HealthIndicator> threads = new LinkedHashMap<>();
    private final Map<String, StoreWatch> stores;
    private final HealthIndicator serving;
    private final @Nullable TlsDirectory tls;

    /** By partition, as of its last pulse: a probe must not wait for a broker's thread. */
    private final Map<String, Optional<String>> refusals = new ConcurrentHashMap<>();

    Probes(Brokers brokers, @Nullable TlsDirectory tls) {
        this.tls = tls;
        stores = brokers.stores();
        for (NamedBroker each : brokers.all()) {
            var pulse =
                    new Pulse(() -> refusals.put(each.partition(), each.broker().refusal()), System::nanoTime);
            pulses.add(pulse);
            threads.put(
                    each.partition().equals(NamedBroker.MAIN) ? "broker" : "partition-" + each.partition(),
                    new BrokerHealth(each.broker().stopped(), pulse));
        }
        CompletableFuture<Void> ready = brokers.ready();
        serving = () -> {
            Health.Builder health = ready.isDone() && !brokers.isStopping() ? Health.up() : Health.down();
            refusals.forEach((partition, refusal) ->
                    refusal.ifPresent(reason -> health.down().withDetail(partition, reason)));
            String flaw = flawOfCertificate();
            return (flaw == null ? health : health.down().withDetail("certificate", "It " + flaw + ".")).build();
        };
    }

    /** Streams are in neither group: a restart mends no disk, and live messages need no replica. */
    Map<String, Object> properties() {
        return Map.of(
                "management.endpoint.health.show-components",
                "always",
                "management.endpoint.health.show-details",
                "always",
                "management.endpoint.health.group.liveness.exclude",
                stores.isEmpty() ? "serving" : "serving,streams",
                "management.endpoint.health.group.readiness.include",
                "serving," + String.join(",", threads.keySet()));
    }

    void register(SingletonBeanRegistry beans) {
        threads.forEach(beans::registerSingleton);
        beans.registerSingleton("serving", serving);
        if (!stores.isEmpty()) {
            HealthIndicator streams = () ->
                    (stores.values().stream().allMatch(StoreWatch::isSound) ? Health.up() : Health.down()).build();
            beans.registerSingleton("streams", streams);
        }
    }

    /** With a flaw, nobody can connect over a network. */
    private @Nullable String flawOfCertificate() {
        return tls == null ? null : tls.status().flaw();
    }

    @Override
    public void close() {
        pulses.forEach(Pulse::close);
    }
}

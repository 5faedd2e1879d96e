package dev.weft.server;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** The parts of {@code /actuator/health}, and its groups {@code liveness} and {@code readiness}. */
final class Probes implements AutoCloseable {
    private final List<Pulse> pulses = new ArrayList<>();
    private final Map<String, HealthIndicator> threads = new LinkedHashMap<>();
    private final HealthIndicator serving;

    Probes(Brokers brokers) {
        for (NamedBroker each : brokers.all()) {
            var pulse = new Pulse(each.broker()::status, System::nanoTime);
            pulses.add(pulse);
            threads.put(
                    each.partition().equals(NamedBroker.MAIN) ? "broker" : "partition-" + each.partition(),
                    new BrokerHealth(each.broker().stopped(), pulse));
        }
        serving = () -> (brokers.isStopping() ? Health.down() : Health.up()).build();
    }

    Map<String, Object> properties() {
        return Map.of(
                "management.endpoint.health.show-components", "always",
                "management.endpoint.health.group.liveness.exclude", "serving",
                "management.endpoint.health.group.readiness.include", "*");
    }

    void register(SingletonBeanRegistry beans) {
        threads.forEach(beans::registerSingleton);
        beans.registerSingleton("serving", serving);
    }

    @Override
    public void close() {
        pulses.forEach(Pulse::close);
    }
}

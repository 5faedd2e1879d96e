package dev.weft.spring.internal;

import dev.weft.client.ConnectionEvent;
import java.util.List;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Up while the client has a broker, the declared streams are added and all listeners are active. It sends nothing, so it never waits. */
public final class WeftHealthIndicator implements HealthIndicator {
    private final WeftLifecycle lifecycle;

    public WeftHealthIndicator(WeftLifecycle lifecycle) {
        this.lifecycle = lifecycle;
    }

    @Override
    public Health health() {
        Health.Builder health = lifecycle.isReady() ? Health.up() : Health.down();
        ConnectionEvent event = lifecycle.latestEvent();
        if (event != null) {
            health.withDetail("url", event.url());
            if (event.type() == ConnectionEvent.Type.DISCONNECTED) {
                health.withDetail("error", event.detail());
            } else {
                health.withDetail("broker", event.broker());
            }
        }
        List<String> inactive = lifecycle.inactiveListeners();
        if (!inactive.isEmpty()) {
            health.withDetail("inactiveListeners", inactive);
        }
        List<String> missing = lifecycle.missingStreams();
        if (!missing.isEmpty()) {
            health.withDetail("missingStreams", missing);
        }
        return health.build();
    }
}

package dev.weft.spring.internal;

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
        return (lifecycle.isReady() ? Health.up() : Health.down())
                .withDetails(lifecycle.details())
                .build();
    }
}

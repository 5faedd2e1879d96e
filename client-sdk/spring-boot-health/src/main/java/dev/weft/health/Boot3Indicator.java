package dev.weft.health;

import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;

/** A check as an indicator of Spring Boot 3. */
record Boot3Indicator(HealthCheck check) implements HealthIndicator {
    @Override
    public Health health() {
        HealthCheck.Result result = check.check();
        return (result.isUp() ? Health.up() : Health.down())
                .withDetails(result.details())
                .build();
    }
}

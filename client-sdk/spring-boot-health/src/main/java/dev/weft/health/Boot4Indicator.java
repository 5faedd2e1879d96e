package dev.weft.health;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** A check as an indicator of Spring Boot 4. */
record Boot4Indicator(HealthCheck check) implements HealthIndicator {
    @Override
    public Health health() {
        HealthCheck.Result result = check.check();
        return (result.isUp() ? Health.up() : Health.down())
                .withDetails(result.details())
                .build();
    }
}

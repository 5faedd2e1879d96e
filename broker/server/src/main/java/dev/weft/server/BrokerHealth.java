package dev.weft.server;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Up for as long as the broker's thread runs. */
final class BrokerHealth implements HealthIndicator {
    private final CompletableFuture<Void> stopped;

    BrokerHealth(CompletionStage<Void> stopped) {
        this.stopped = stopped.toCompletableFuture();
    }

    @Override
    public Health health() {
        return stopped.isDone() ? Health.down().build() : Health.up().build();
    }
}

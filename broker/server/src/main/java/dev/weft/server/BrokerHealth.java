package dev.weft.server;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Up unless a broker's thread has failed or is stuck. One that has stopped in good order is no reason to kill the rest. */
final class BrokerHealth implements HealthIndicator {
    private final CompletableFuture<Void> stopped;
    private final Pulse pulse;

    BrokerHealth(CompletionStage<Void> stopped, Pulse pulse) {
        this.stopped = stopped.toCompletableFuture();
        this.pulse = pulse;
    }

    @Override
    public Health health() {
        return stopped.isCompletedExceptionally() || pulse.isLost()
                ? Health.down().build()
                : Health.up().build();
    }
}

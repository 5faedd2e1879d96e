package dev.weft.spring.internal;

import dev.weft.spring.WeftListeners;
import dev.weft.spring.WeftListeners.State;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/** {@link WeftListeners} for Actuator. It takes the same requests as Spring Cloud Stream's endpoint for bindings. */
@Endpoint(id = "weftlisteners")
public final class ListenersEndpoint {
    private static final long PATIENCE_MS = 1000;

    private final WeftListeners listeners;

    /** What an operator asks for. */
    public enum Change {
        PAUSED,
        RESUMED
    }

    public ListenersEndpoint(WeftListeners listeners) {
        this.listeners = listeners;
    }

    @ReadOperation
    public Map<String, State> states() {
        return listeners.states();
    }

    /** It waits a moment for the change, so that the answer usually shows it. */
    @WriteOperation
    public Map<String, State> change(@Selector String id, Change state) {
        CompletableFuture<Void> changed;
        try {
            changed = state == Change.PAUSED ? listeners.pause(id) : listeners.resume(id);
        } catch (IllegalArgumentException e) {
            String why = String.valueOf(e.getMessage());
            throw new InvalidEndpointRequestException(why, why, e);
        }
        changed.completeOnTimeout(null, PATIENCE_MS, TimeUnit.MILLISECONDS).join();
        return listeners.states();
    }
}

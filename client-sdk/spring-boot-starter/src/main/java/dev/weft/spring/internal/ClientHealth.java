package dev.weft.spring.internal;

import dev.weft.health.HealthCheck;

/** Up while the client has a broker, the declared streams are added and all listeners are active. It sends nothing, so it never waits. */
public record ClientHealth(WeftLifecycle lifecycle) implements HealthCheck {
    @Override
    public Result check() {
        return new Result(lifecycle.isReady(), lifecycle.details());
    }
}

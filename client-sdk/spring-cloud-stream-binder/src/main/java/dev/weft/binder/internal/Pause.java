package dev.weft.binder.internal;

import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Whether a binding is paused, and signals of the next change. Safe from any thread. */
final class Pause {
    private final Sinks.Many<Boolean> changes = Sinks.many().replay().latestOrDefault(false);
    private volatile boolean isOn;

    synchronized void set(boolean on) {
        isOn = on;
        changes.tryEmitNext(on);
    }

    boolean isOn() {
        return isOn;
    }

    /** Gives true once it is so, which may be now. */
    Mono<Boolean> when(boolean on) {
        return changes.asFlux().any(state -> state == on);
    }
}

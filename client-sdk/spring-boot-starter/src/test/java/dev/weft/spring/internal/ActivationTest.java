package dev.weft.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

class ActivationTest {
    /** As when a service starts without a broker, and stops before it has had one. Reactor logs what is dropped. */
    @Test
    void failureAfterTheStartHasStoppedWaitingIsNotDropped() {
        var listener = new Listener(new Failures("listener", new LoggingErrorHandler())) {
            @Override
            Mono<Void> run() {
                return Mono.never();
            }
        };
        Sinks.Empty<Void> activation = Sinks.empty();
        listener.onOpened(activation.asMono());
        listener.settled().subscribe().dispose();

        var dropped = new CopyOnWriteArrayList<Throwable>();
        Hooks.onErrorDropped(dropped::add);
        try {
            activation.tryEmitError(new IllegalStateException("closed")).orThrow();
        } finally {
            Hooks.resetOnErrorDropped();
        }

        assertThat(dropped).isEmpty();
    }
}

package dev.weft.client.internal.stream;

import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Consumers, and reads with no end. A drain completes them, as it does subscriptions. Safe from any thread. */
public final class Endless {
    private final Sinks.Empty<Void> end = Sinks.empty();
    private final AtomicInteger open = new AtomicInteger();

    /** It runs their subscribers' code. */
    public void finishAll() {
        end.tryEmitEmpty();
    }

    /** Whether all have ended, and their subscribers have returned from their last messages. */
    public boolean isEmpty() {
        return open.get() == 0;
    }

    <T> Flux<T> add(Flux<T> flow) {
        return flow.takeUntilOther(end.asMono())
                .doFirst(open::incrementAndGet)
                .doFinally(signal -> open.decrementAndGet());
    }
}

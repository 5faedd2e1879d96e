package dev.weft.client.internal.connection;

import dev.weft.client.ConnectionEvent;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.BufferOverflowStrategy;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** The client's connection events. They are added under its lock, and reach subscribers on workers. */
public final class Events {
    private static final int MAX_WAITING = 256;

    private final Executor workers;

    /** Made at the first subscription, so that a short-lived client does not load its classes. */
    private Sinks.@Nullable Many<ConnectionEvent> sink;

    private @Nullable ConnectionEvent latest;
    private boolean complete;

    Events(Executor workers) {
        this.workers = workers;
    }

    public Flux<ConnectionEvent> flux() {
        if (sink == null) {
            sink = Sinks.many().replay().latest();
            if (latest != null) {
                add(latest);
            }
            if (complete) {
                complete();
            }
        }
        return Objects.requireNonNull(sink)
                .asFlux()
                .onBackpressureBuffer(MAX_WAITING, BufferOverflowStrategy.DROP_OLDEST)
                .publishOn(Schedulers.fromExecutor(workers), 1);
    }

    void add(ConnectionEvent event) {
        latest = event;
        if (sink != null) {
            sink.emitNext(event, Sinks.EmitFailureHandler.FAIL_FAST);
        }
    }

    public void complete() {
        complete = true;
        if (sink != null) {
            sink.emitComplete(Sinks.EmitFailureHandler.FAIL_FAST);
        }
    }
}

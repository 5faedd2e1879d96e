package dev.weft.spring.internal;

import dev.weft.spring.FatalErrors;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.SignalType;

/**
 * Sees to it that a call ends. It fails at once for a {@linkplain FatalErrors fatal error} that is known to be its own. Since such an error
 * may also have hit a call whose thread cannot be told, every other that is open then is given some time to end, and fails after that.
 */
public final class Watch extends Watcher<Void> {
    private static final Set<Watch> OPEN = ConcurrentHashMap.newKeySet();

    private final Duration grace;
    private final Runnable onSuspected;
    private final MonoSink<Void> sink;
    private final AtomicBoolean isSuspected = new AtomicBoolean();
    private final long errorsBefore = FatalErrors.count();

    private volatile boolean isListed;

    /** The sink hears how the call ends. The last argument is run when the grace begins. */
    Watch(MonoSink<Void> sink, Duration grace, Runnable onSuspected) {
        this.sink = sink;
        this.grace = grace;
        this.onSuspected = onSuspected;
    }

    /** The same call, but it signals fatal errors too. */
    static Mono<Void> over(Mono<Void> call, Duration grace) {
        return Mono.create(sink -> new Watch(sink, grace, () -> {}).start(call));
    }

    public static void suspectAll() {
        OPEN.forEach(Watch::suspect);
    }

    void start(Mono<Void> call) {
        sink.onCancel(this);
        run(() -> call.subscribe(this));
        if (!isDisposed()) {
            isListed = true;
            OPEN.add(this);
            if (isDisposed()) {
                OPEN.remove(this);
            } else {
                suspect();
            }
        }
    }

    @Override
    protected void hookOnComplete() {
        sink.success();
    }

    @Override
    protected void hookOnError(Throwable error) {
        sink.error(error);
    }

    @Override
    protected void hookFinally(SignalType type) {
        if (isListed) {
            OPEN.remove(this);
        }
    }

    /** Spares a call that began after the error, as one does that replaces a suspect while the others are still being told. */
    private void suspect() {
        if (FatalErrors.count() != errorsBefore && isSuspected.compareAndSet(false, true)) {
            Throwable cause = FatalErrors.latest();
            Mono.delay(grace)
                    .subscribe(over -> onFatal(new IllegalStateException(
                            "The call has not ended " + grace.toMillis() + " ms after a fatal error on another thread,"
                                    + " which may have stopped it, so it is cancelled. Remove the cause of that error.",
                            cause)));
            onSuspected.run();
        }
    }
}

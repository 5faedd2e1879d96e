package dev.weft.spring.internal;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Operators;
import reactor.core.publisher.SignalType;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Sees to it that a call ends. Reactor does not signal an error that it thinks fatal, such as a LinkageError or a StackOverflowError: it
 * throws that on whatever thread it is on, and the pipeline stays open for ever.
 *
 * <p>So a call fails at once if such an error is thrown by a task that it has scheduled, or is dropped in its pipeline. Since the
 * error may also have hit a call whose thread cannot be told, every other that is open then is given some time to end, and fails after that.
 */
public final class Watch extends BaseSubscriber<Void> {
    /** Reactor hands what it catches in a future's callback to the function under this key of the subscriber's context. */
    private static final String ON_DROPPED = "reactor.onErrorDropped.local";

    private static final ThreadLocal<@Nullable Watch> PRESENT = new ThreadLocal<>();
    private static final Set<Watch> OPEN = ConcurrentHashMap.newKeySet();
    private static final AtomicLong FATAL_ERRORS = new AtomicLong();
    private static volatile @Nullable Throwable latest;

    static {
        Schedulers.onScheduleHook(Watch.class.getName(), task -> {
            Watch watch = PRESENT.get();
            return watch == null || watch.isDisposed() ? task : () -> watch.runScheduled(task);
        });
        Schedulers.onHandleError(Watch.class.getName(), (thread, error) -> {
            if (Exceptions.isJvmFatal(error)) {
                latest = error;
                FATAL_ERRORS.incrementAndGet();
                OPEN.forEach(Watch::suspect);
            }
        });
    }

    private final Duration grace;
    private final Runnable onSuspected;
    private final MonoSink<Void> sink;
    private final AtomicBoolean isSuspected = new AtomicBoolean();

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

    /** How many have been thrown on Reactor's threads and the client's, since this class was first used. */
    public static long fatalErrors() {
        return FATAL_ERRORS.get();
    }

    void start(Mono<Void> call) {
        long before = fatalErrors();
        sink.onCancel(this);
        try {
            run(() -> call.subscribe(this));
        } catch (RuntimeException | Error e) {
            fail(e);
        }
        if (!isDisposed()) {
            isListed = true;
            OPEN.add(this);
            if (isDisposed()) {
                OPEN.remove(this);
            } else if (fatalErrors() != before) {
                suspect();
            }
        }
    }

    /** What the task schedules counts as this call's. */
    void run(Runnable task) {
        Watch outer = PRESENT.get();
        PRESENT.set(this);
        try {
            task.run();
        } finally {
            PRESENT.set(outer);
        }
    }

    @Override
    public Context currentContext() {
        return Context.of(ON_DROPPED, (Consumer<Throwable>) this::onDropped);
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

    private void runScheduled(Runnable task) {
        try {
            run(task);
        } catch (Error e) {
            fail(e);
            throw e;
        }
    }

    private void onDropped(Throwable error) {
        if (Exceptions.isJvmFatal(error) && !isDisposed()) {
            fail(error);
        } else {
            Operators.onErrorDropped(error, Context.empty());
        }
    }

    private void suspect() {
        if (isSuspected.compareAndSet(false, true)) {
            Throwable cause = latest;
            Mono.delay(grace)
                    .subscribe(over -> fail(new IllegalStateException(
                            "The call has not ended " + grace.toMillis() + " ms after a fatal error on another thread,"
                                    + " which may have stopped it, so it is cancelled. Remove the cause of that error.",
                            cause)));
            onSuspected.run();
        }
    }

    /** Cancelling lets the pipeline release what it holds, such as a transaction. */
    private void fail(Throwable error) {
        if (!isDisposed()) {
            try {
                dispose();
            } finally {
                sink.error(error);
            }
        }
    }
}

package dev.weft.spring;

import dev.weft.fabric.Internal;
import dev.weft.spring.internal.Watch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Finds the pipeline that a fatal error has stopped. Reactor does not signal such an error, as a LinkageError or a StackOverflowError: it
 * throws that on whatever thread it is on, and the pipeline stays open for ever.
 */
@Internal
public final class FatalErrors {
    /** Reactor hands what it catches in a future's callback to the function under this key of the subscriber's context. */
    private static final String ON_DROPPED = "reactor.onErrorDropped.local";

    private static final ThreadLocal<@Nullable Pipeline> PRESENT = new ThreadLocal<>();
    private static final AtomicLong COUNT = new AtomicLong();
    private static volatile @Nullable Throwable latest;

    static {
        Schedulers.onScheduleHook(FatalErrors.class.getName(), task -> {
            Pipeline pipeline = PRESENT.get();
            return pipeline == null || pipeline.isDisposed() ? task : () -> run(pipeline, task);
        });
        Schedulers.onHandleError(FatalErrors.class.getName(), (thread, error) -> {
            if (Exceptions.isJvmFatal(error)) {
                latest = error;
                COUNT.incrementAndGet();
                Watch.suspectAll();
            }
        });
    }

    /** Hears of the fatal errors that are known to be its own. */
    public interface Pipeline {
        void onFatal(Throwable error);

        boolean isDisposed();
    }

    private FatalErrors() {}

    /** How many have been thrown on Reactor's threads and the client's, since this class was first used. */
    public static long count() {
        return COUNT.get();
    }

    public static @Nullable Throwable latest() {
        return latest;
    }

    /** The task counts as the pipeline's, and so do all that it schedules. What it throws is thrown on. */
    public static void run(Pipeline pipeline, Runnable task) {
        Pipeline outer = PRESENT.get();
        PRESENT.set(pipeline);
        try {
            task.run();
        } catch (Error e) {
            pipeline.onFatal(e);
            throw e;
        } finally {
            PRESENT.set(outer);
        }
    }

    /** For the pipeline's subscriber. */
    public static Context contextOf(Pipeline pipeline) {
        return Context.of(ON_DROPPED, (Consumer<Throwable>) error -> {
            if (Exceptions.isJvmFatal(error) && !pipeline.isDisposed()) {
                pipeline.onFatal(error);
            } else {
                Operators.onErrorDropped(error, Context.empty());
            }
        });
    }
}

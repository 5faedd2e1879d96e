package dev.weft.spring.internal;

import dev.weft.spring.FatalErrors;
import reactor.core.publisher.BaseSubscriber;
import reactor.util.context.Context;

/** A subscriber that gets the fatal errors of its pipeline as it does any other. */
abstract class Watcher<T> extends BaseSubscriber<T> implements FatalErrors.Pipeline {
    @Override
    public Context currentContext() {
        return FatalErrors.contextOf(this);
    }

    /** Cancelling lets the pipeline release what it holds, such as a transaction. */
    @Override
    public final void onFatal(Throwable error) {
        if (!isDisposed()) {
            try {
                dispose();
            } finally {
                hookOnError(error);
            }
        }
    }

    /** What the task throws, or schedules, counts as the pipeline's. */
    final void run(Runnable task) {
        try {
            FatalErrors.run(this, task);
        } catch (RuntimeException | Error e) {
            onFatal(e);
        }
    }
}

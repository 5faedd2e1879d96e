package dev.weft.spring.internal;

import dev.weft.client.WeftException;
import dev.weft.spring.WeftListeners.State;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** Has one method listen while its context runs and it is not paused. Each time gets new listeners, which begin when the last have finished. */
final class Container {
    private final Failures failures;
    private final Supplier<List<Listener>> factory;
    private final boolean missesWhileAway;

    // Guarded by this.
    private List<Listener> listeners = List.of();
    private CompletableFuture<?> finished = CompletableFuture.completedFuture(null);
    private boolean isFinishing;
    private boolean hasListened;
    private boolean isStarted;
    private boolean isPaused;

    Container(Failures failures, Supplier<List<Listener>> factory, boolean missesWhileAway, boolean isPaused) {
        this.failures = failures;
        this.factory = factory;
        this.missesWhileAway = missesWhileAway;
        this.isPaused = isPaused;
    }

    String id() {
        return failures.listener();
    }

    /** The result completes when the change has taken effect, or has failed once. */
    synchronized CompletableFuture<?> setStarted(boolean started) {
        isStarted = started;
        return update();
    }

    /** Likewise. */
    synchronized CompletableFuture<?> setPaused(boolean paused) {
        isPaused = paused;
        return update();
    }

    synchronized State state() {
        if (!isStarted || isPaused) {
            return listeners.isEmpty() ? State.PAUSED : State.PAUSING;
        }
        return !isFinishing && listeners.stream().allMatch(Listener::isActive) ? State.ACTIVE : State.INACTIVE;
    }

    /** Gives up whatever has not finished. */
    void close() {
        List<Listener> present;
        synchronized (this) {
            isStarted = false;
            present = listeners;
        }
        present.forEach(Listener::close);
    }

    private synchronized CompletableFuture<?> update() {
        boolean isWanted = isStarted && !isPaused;
        if (!isWanted && !isFinishing && !listeners.isEmpty()) {
            isFinishing = true;

            finished = CompletableFuture.allOf(
                            listeners.stream().map(Listener::finish).toArray(CompletableFuture<?>[]::new))
                    .handle((none, error) -> onFinished());
        }
        if (isFinishing) {
            return isWanted ? finished.thenCompose(none -> update()) : finished;
        }
        return isWanted && listeners.isEmpty() ? begin() : settled();
    }

    /** The gap is told last, so that what its handler loads anew is followed by every later change. */
    private CompletableFuture<?> begin() {
        boolean hasMissed = missesWhileAway && hasListened;
        hasListened = true;
        listeners = factory.get();
        listeners.forEach(Listener::start);
        return hasMissed ? settled().thenRun(this::reportGap) : settled();
    }

    private CompletableFuture<?> settled() {
        return Mono.when(listeners.stream().map(Listener::settled).toList()).toFuture();
    }

    private void reportGap() {
        failures.report(
                new WeftException(
                        WeftException.Reason.GAP,
                        "What was published while the listener was paused is missing. To get that too, use a stream."),
                null);
    }

    private synchronized boolean onFinished() {
        listeners.forEach(Listener::close);
        listeners = List.of();
        isFinishing = false;
        return true;
    }
}

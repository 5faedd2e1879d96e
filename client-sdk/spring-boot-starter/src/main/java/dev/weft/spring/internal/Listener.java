package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.retry.Retry;

/** A subscription or responder that is opened again whenever it fails, until it is finished or the client ends. It starts only once. */
abstract class Listener {
    static final Duration PAUSE = Duration.ofSeconds(1);

    final Failures failures;

    private volatile CompletableFuture<@Nullable Void> active = new CompletableFuture<>();
    private volatile CompletableFuture<@Nullable Void> done = CompletableFuture.completedFuture(null);
    private final Sinks.One<Boolean> finishing = Sinks.one();
    private volatile boolean isFinishing;

    Listener(Failures failures) {
        this.failures = failures;
    }

    /** Listens, and completes when the subscription has ended and all that came is handled. */
    abstract Mono<Void> run();

    final void start() {
        done = run().doOnError(error -> failures.report(error, null))
                .onErrorComplete()
                .toFuture();
    }

    final boolean isActive() {
        CompletableFuture<@Nullable Void> latest = active;
        return latest.isDone() && !latest.isCompletedExceptionally() && !done.isDone();
    }

    /** Completes when the present try has become active, or has failed. */
    final Mono<Void> settled() {
        // Reactor would log a failure that comes after the subscriber has stopped waiting.
        return Mono.fromFuture(CompletableFuture.anyOf(active, done).exceptionally(error -> null), true)
                .then();
    }

    /** Takes nothing new. The result completes when all that it has taken is handled. */
    final CompletableFuture<?> finish() {
        isFinishing = true;
        finishing.tryEmitValue(true);
        return done;
    }

    /** Gives a value when it is told to finish. */
    final Mono<Boolean> finishing() {
        return finishing.asMono();
    }

    /** Gives up whatever has not finished. */
    void close() {
        finish().cancel(false);
    }

    final Messages subscribe(Weft weft, ListenerTerms terms) {
        return weft.subscribe(terms.template().pattern(), terms.options().onGap(gap -> failures.report(gap, null)));
    }

    final Flux<Message> endless(Messages messages) {
        return reopening(Flux.defer(() -> {
            onOpened(messages.active());
            return finishedBy(messages::finish, messages);
        }));
    }

    /** The action has an open subscription or responder take nothing new. */
    final <T> Flux<T> finishedBy(Runnable action, Publisher<T> open) {
        return Flux.using(() -> finishing().subscribe(now -> action.run()), waiting -> open, Disposable::dispose);
    }

    /**
     * Runs the work in the message's observation, and completes when it has ended in any way. The work reports its own
     * failures; one that keeps it from being called, such as a tracer's, is reported here.
     */
    final <T> Mono<Void> process(Messages messages, Message message, Function<Message, Publisher<T>> work) {
        var called = new AtomicBoolean();
        return messages.process(message, same -> {
                    called.set(true);
                    return work.apply(same);
                })
                .then()
                .onErrorResume(error -> {
                    if (!called.get()) {
                        failures.report(error, message);
                    }
                    return Mono.empty();
                });
    }

    final void onOpened(Mono<Void> activation) {
        active = activation.toFuture();
    }

    final <T> Flux<T> reopening(Publisher<T> attempt) {
        return Flux.from(attempt)
                .retryWhen(Retry.from(signals -> signals.concatMap(signal -> afterFailure(signal.failure()))))
                .onErrorComplete();
    }

    /** Gives a value when it is time to try again, and an error if that cannot help. */
    private Mono<Long> afterFailure(Throwable error) {
        active = CompletableFuture.failedFuture(error);
        Reason reason = error instanceof WeftException weft ? weft.reason() : null;
        if (!(isFinishing && reason == Reason.CLOSED)) {
            failures.report(error, null);
        }
        if (isFinishing || reason == Reason.CLOSED || reason == Reason.DISCONNECTED) {
            return Mono.error(error);
        }
        return reason == Reason.STALLED ? Mono.just(0L) : Mono.delay(PAUSE);
    }
}

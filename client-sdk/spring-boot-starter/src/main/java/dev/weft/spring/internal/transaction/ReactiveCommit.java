package dev.weft.spring.internal.transaction;

import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/** Sends what a reactive transaction has held, once it has committed. */
final class ReactiveCommit implements TransactionSynchronization {
    private final Held held = new Held();
    private final TransactionSynchronizationManager transaction;

    private ReactiveCommit(TransactionSynchronizationManager transaction) {
        this.transaction = transaction;
    }

    static boolean isActive(TransactionContext context) {
        return context.getSynchronizations() != null && context.isActualTransactionActive();
    }

    /** The branches of one pipeline may publish from several threads. */
    static Held held(TransactionContext context) {
        var transaction = new TransactionSynchronizationManager(context);
        synchronized (context) {
            for (TransactionSynchronization each : transaction.getSynchronizations()) {
                if (each instanceof ReactiveCommit commit) {
                    return commit.held;
                }
            }
            var commit = new ReactiveCommit(transaction);
            transaction.registerSynchronization(commit);
            return commit.held;
        }
    }

    /** Spring skips the callbacks behind one that fails, so a failure comes from a new last one. */
    @Override
    public Mono<Void> beforeCompletion() {
        return Mono.fromRunnable(() -> transaction.registerSynchronization(new TransactionSynchronization() {
            @Override
            public Mono<Void> afterCommit() {
                return held.report();
            }
        }));
    }

    /** A future goes on when the subscriber cancels, as a web client's does that has hung up after the commit. */
    @Override
    public Mono<Void> afterCommit() {
        return Mono.deferContextual(
                context -> Mono.fromFuture(held.send().contextWrite(context).toFuture(), true));
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
        return held.end(status);
    }
}

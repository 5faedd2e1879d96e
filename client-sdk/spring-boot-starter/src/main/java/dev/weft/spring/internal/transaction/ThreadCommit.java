package dev.weft.spring.internal.transaction;

import java.util.IdentityHashMap;
import java.util.concurrent.CompletionException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;

/** Sends what a thread's transaction has held, on that thread, once it has committed. */
final class ThreadCommit implements TransactionSynchronization {
    private final Held held = new Held();
    private final IdentityHashMap<Object, Integer> sizeAtSavepoint = new IdentityHashMap<>();
    private boolean hasLastCallback;

    /** How many of the held messages are the transaction's own. Those behind are from the callbacks of its commit. */
    private int own;

    /** Comes before the application's callbacks. JPA may still have messages published between these two steps, as it flushes. */
    private final class Boundary implements TransactionSynchronization {
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void beforeCompletion() {
            own = held.size();
        }

        @Override
        public void afterCommit() {
            own = held.size();
        }
    }

    private ThreadCommit() {
        TransactionSynchronizationManager.registerSynchronization(new Boundary());
    }

    static Held held() {
        return ThreadTransaction.registered(ThreadCommit.class, ThreadCommit::new).held;
    }

    @Override
    public void savepoint(Object savepoint) {
        sizeAtSavepoint.put(savepoint, held.size());
    }

    /** One that is not known is older than the first message. */
    @Override
    public void savepointRollback(Object savepoint) {
        held.keepFirst(sizeAtSavepoint.getOrDefault(savepoint, 0));
    }

    /** Spring skips the callbacks behind one that throws, so a failure is thrown from a new last one. */
    @Override
    public void beforeCompletion() {
        hasLastCallback = true;
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                await(held.report());
            }
        });
    }

    /** Here a failure reaches the caller. In the next step it would only be logged. */
    @Override
    public void afterCommit() {
        dropRolledBack();
        await(hasLastCallback ? held.send() : held.send().then(held.report()));
    }

    @Override
    public void afterCompletion(int status) {
        if (status == STATUS_COMMITTED) {
            dropRolledBack();
        }
        await(held.end(status));
    }

    /** The callbacks share the ended transaction, so a method that joins it and fails takes their messages with it, as it would in a live one. */
    private void dropRolledBack() {
        int late = held.size() - own;
        if (late > 0
                && TransactionSynchronizationManager.getResourceMap().values().stream()
                        .anyMatch(ThreadTransaction::isRollbackOnly)) {
            held.keepFirst(own);
            ThreadTransaction.logRolledBack(late);
        }
        own = 0;
    }

    /** Reactor's own way to block would give the messages up on an interrupt, or on one of its threads. */
    private static void await(Mono<Void> sending) {
        try {
            sending.toFuture().join();
        } catch (CompletionException e) {
            throw Exceptions.propagate(e.getCause() == null ? e : e.getCause());
        }
    }
}

package dev.weft.spring.internal.transaction;

import java.util.IdentityHashMap;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;

/** Sends what a thread's transaction has held, on that thread, once it has committed. */
final class ThreadCommit implements TransactionSynchronization {
    private final Held held = new Held();
    private final IdentityHashMap<Object, Integer> sizeAtSavepoint = new IdentityHashMap<>();
    private boolean hasLastCallback;

    static Held held() {
        return registered(ThreadCommit.class, ThreadCommit::new).held;
    }

    /** The present transaction's synchronization of this type. Unlike a bound resource, it is put aside while an inner transaction runs. */
    static <S extends TransactionSynchronization> S registered(Class<S> type, Supplier<S> maker) {
        for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
            if (type.isInstance(each)) {
                return type.cast(each);
            }
        }
        S made = maker.get();
        TransactionSynchronizationManager.registerSynchronization(made);
        return made;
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
        await(hasLastCallback ? held.send() : held.send().then(held.report()));
    }

    @Override
    public void afterCompletion(int status) {
        await(held.end(status));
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

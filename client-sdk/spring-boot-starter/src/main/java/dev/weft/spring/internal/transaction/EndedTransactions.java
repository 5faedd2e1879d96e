package dev.weft.spring.internal.transaction;

import java.util.ArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Knows when a thread runs the listeners of a transaction that has ended. A transactional method that they call joins that transaction, and
 * Spring tells its synchronizations of a commit that never happens.
 */
public final class EndedTransactions implements TransactionExecutionListener {
    private static final EndedTransactions LISTENER = new EndedTransactions();

    /** The outermost one whose listeners are running. */
    private static final ThreadLocal<@Nullable TransactionExecution> ENDED = new ThreadLocal<>();

    /** Only a transaction that has really begun has this among its synchronizations. */
    private record Begun(TransactionExecution transaction) implements TransactionSynchronization {
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void afterCompletion(int status) {
            if (!isInListener()) {
                ENDED.set(transaction);
            }
        }
    }

    private EndedTransactions() {}

    public static void watch(PlatformTransactionManager manager) {
        if (manager instanceof ConfigurableTransactionManager configurable
                && !configurable.getTransactionExecutionListeners().contains(LISTENER)) {
            var listeners = new ArrayList<>(configurable.getTransactionExecutionListeners());
            listeners.add(LISTENER);
            configurable.setTransactionExecutionListeners(listeners);
        }
    }

    static boolean isInListener() {
        TransactionExecution ended = ENDED.get();
        return ended != null && !ended.isCompleted();
    }

    /** Whether what looks like the thread's transaction has only joined one that has ended. */
    static boolean isJoined() {
        return isInListener()
                && TransactionSynchronizationManager.getSynchronizations().stream()
                        .noneMatch(Begun.class::isInstance);
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null
                && transaction.isNewTransaction()
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new Begun(transaction));
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        if (transaction.equals(ENDED.get())) {
            ENDED.remove();
        }
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        afterCommit(transaction, failure);
    }
}

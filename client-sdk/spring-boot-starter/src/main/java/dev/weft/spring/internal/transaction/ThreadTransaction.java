package dev.weft.spring.internal.transaction;

import dev.weft.client.Weft;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * What Spring knows of the thread's transaction. One that has ended stays on the thread while its callbacks run, and a transactional method
 * that they call joins it. Such a method cannot be told from one in a live transaction until it has ended too.
 */
final class ThreadTransaction {
    private ThreadTransaction() {}

    /** In the last callbacks after its end, it takes no more synchronizations. */
    static boolean isActive() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.isActualTransactionActive();
    }

    /** Its synchronization of this type. Unlike a bound resource, that is put aside while an inner transaction runs. */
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

    /** Whether a method has failed that joined the transaction on this bound resource. */
    static boolean isRollbackOnly(Object resource) {
        return resource instanceof ResourceHolderSupport holder && holder.isRollbackOnly();
    }

    /** Of how many transactions the thread is running the callbacks, one within the other. Only its stack tells, so this is slow. */
    static long callbackDepth() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(
                                frame -> frame.getClassName().equals(TransactionSynchronizationUtils.class.getName())
                                        && frame.getMethodName().startsWith("invokeAfter"))
                        .count());
    }

    static void logRolledBack(int messages) {
        LogFactory.getLog(Weft.class)
                .error(
                        "A transactional method has failed in a callback after the end of a transaction, which it had joined, so "
                                + messages
                                + " messages of such callbacks are not sent. Give that method the propagation REQUIRES_NEW.");
    }
}

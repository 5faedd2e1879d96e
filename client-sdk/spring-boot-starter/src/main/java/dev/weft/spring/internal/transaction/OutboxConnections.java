package dev.weft.spring.internal.transaction;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.ConnectionHandle;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Chooses the connection for a statement of the outbox. */
final class OutboxConnections {
    private static final boolean HAS_JPA = ClassUtils.isPresent(
            "org.springframework.orm.jpa.EntityManagerHolder", OutboxConnections.class.getClassLoader());

    /** On the thread's connection, in whatever transaction that has. */
    final JdbcTemplate joined;

    private final DataSource source;
    private final JdbcTransactions transactions;

    /** Only a manager can tell its kind of transaction from a connection that is merely kept for the thread. */
    @SuppressWarnings("serial")
    private static final class JdbcTransactions extends DataSourceTransactionManager {
        JdbcTransactions(DataSource source) {
            super(source);
        }

        boolean exists() {
            return isExistingTransaction(doGetTransaction());
        }
    }

    OutboxConnections(DataSource given) {
        source = target(given);
        joined = new JdbcTemplate(source);
        transactions = new JdbcTransactions(source);
    }

    /** A transaction manager looks behind such a proxy too. */
    static DataSource target(DataSource source) {
        return source instanceof TransactionAwareDataSourceProxy proxy
                ? Objects.requireNonNull(proxy.getTargetDataSource())
                : source;
    }

    /**
     * Whether a manager has begun a transaction on the thread's connection; JPA's binds one that is not marked as synchronized. Only JPA tells
     * when that has ended, which matters there: a row could still be committed, but changed entities could not.
     */
    boolean isInTransaction() {
        return TransactionSynchronizationManager.getResource(source) instanceof ConnectionHolder holder
                && (holder.isSynchronizedWithTransaction() ? transactions.exists() : !(HAS_JPA && Jpa.isIdle(source)))
                && Boolean.FALSE.equals(joined.execute((ConnectionCallback<Boolean>) Connection::getAutoCommit));
    }

    boolean isRollbackOnly() {
        Object holder = TransactionSynchronizationManager.getResource(source);
        return holder != null && ThreadTransaction.isRollbackOnly(holder);
    }

    /** Whether the thread has nothing of another manager's, so that a transaction whose end it hears of is that of this database. */
    boolean isOnlyResource() {
        Object own = TransactionSynchronizationManager.getResource(source);
        return TransactionSynchronizationManager.getResourceMap().entrySet().stream()
                .allMatch(
                        bound -> bound.getValue().equals(own) || (HAS_JPA && Jpa.isFactoryOn(source, bound.getKey())));
    }

    void rollBack() {
        joined.execute((ConnectionCallback<Boolean>) connection -> {
            connection.rollback();
            return true;
        });
    }

    /** Each statement commits by itself, on a connection from the pool. */
    <T> T alone(Function<JdbcTemplate, T> work) {
        try (Connection own = source.getConnection()) {
            return autoCommitting(own, work);
        } catch (SQLException e) {
            throw unusable(e);
        }
    }

    /**
     * Likewise, but on the connection that the thread has, unless its transaction may be live: threads that wait for a second could exhaust the
     * pool. That also commits what has been written to it since its transaction ended.
     */
    void outsideTransaction(Function<JdbcTemplate, ?> work) {
        if (TransactionSynchronizationManager.hasResource(source)) {
            if (!isInTransaction() || (isOnlyResource() && ThreadTransaction.callbackDepth() > 0)) {
                joined.execute((ConnectionCallback<?>) connection -> autoCommitting(connection, work));
            } else {
                alone(work);
            }
            return;
        }
        try {
            ConnectionHandle handle = HAS_JPA ? Jpa.idleConnection(source) : null;
            if (handle == null) {
                alone(work);
                return;
            }
            Connection connection = handle.getConnection();
            try {
                autoCommitting(connection, work);
            } finally {
                handle.releaseConnection(connection);
            }
        } catch (SQLException e) {
            throw unusable(e);
        }
    }

    private static RuntimeException unusable(SQLException cause) {
        return new CannotGetJdbcConnectionException("The outbox cannot use its database.", cause);
    }

    private static <T> T autoCommitting(Connection connection, Function<JdbcTemplate, T> work) throws SQLException {
        boolean wasAutomatic = connection.getAutoCommit();
        connection.setAutoCommit(true);
        try {
            return work.apply(new JdbcTemplate(new SingleConnectionDataSource(connection, true)));
        } finally {
            if (!wasAutomatic) {
                connection.setAutoCommit(false);
            }
        }
    }
}

package dev.weft.spring.internal.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.stream.KeptMessage;
import dev.weft.spring.internal.DeclarationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.StringUtils;

/** The outbox's SQL. But for a caller's insert, each statement commits by itself, so an instance that freezes or vanishes holds no lock. */
public final class OutboxTable {
    public static final String SCHEMA = "dev/weft/spring/outbox.sql";

    private static final String DEFAULT_NAME = "weft_outbox";
    private static final int MAX_ERROR_LENGTH = 1000;

    private final DataSource source;
    private final JdbcTemplate joined;
    private final String name;
    private final boolean hasOneManager;

    /** The one batch that may be on its way, by the ids of its rows. It has none once it is settled. */
    record Batch(long producer, long number, List<Long> ids) {}

    /** What is needed of a row to choose it for a batch. */
    record Waiting(long id, String subject, int keyHash, long bytes) {}

    record Row(long id, int refusals, KeptMessage message) {}

    record Refusal(long retryAtMs, String error) {}

    /** With several transaction managers, one's transaction may end while another's has the thread's connection open. */
    public OutboxTable(DataSource source, String name, boolean hasOneManager) {
        this.hasOneManager = hasOneManager;
        // A transaction manager looks behind such a proxy too.
        this.source = source instanceof TransactionAwareDataSourceProxy proxy
                ? Objects.requireNonNull(proxy.getTargetDataSource())
                : source;
        this.name = name;
        joined = new JdbcTemplate(this.source);
    }

    /** Throws if the tables are missing, and are not to be created or cannot be. */
    public void require(boolean creates) {
        if (exists()) {
            return;
        }
        DataAccessException failure = null;
        for (String statement : creates ? StringUtils.tokenizeToStringArray(schema(), ";") : new String[0]) {
            try {
                update(statement);
            } catch (DataAccessException e) {
                failure = e; // Another instance may be creating the same.
            }
        }
        if (!exists()) {
            throw new DeclarationException(
                    "The outbox cannot read the tables " + name + " and " + name + "_batch. Create them as " + SCHEMA
                            + " in the starter's jar does, or let the service do that (weft.outbox.create-tables)."
                            + (failure == null
                                    ? ""
                                    : " The database says: "
                                            + failure.getMostSpecificCause().getMessage()),
                    failure);
        }
    }

    public long count() {
        return alone(jdbc ->
                Objects.requireNonNull(jdbc.queryForObject(sql("select count(*) from weft_outbox"), Long.class)));
    }

    /** Whether the thread's transaction is one of this database. */
    boolean isInTransaction() {
        return TransactionSynchronizationManager.hasResource(source)
                && Boolean.FALSE.equals(joined.execute((ConnectionCallback<Boolean>) Connection::getAutoCommit));
    }

    void insert(KeptMessage message, int keyHash) {
        insert(joined, message, keyHash);
    }

    /** It takes the connection that the thread has after a transaction's end or under SUPPORTS, since waiting for a second could exhaust the pool. */
    void insertAlone(KeptMessage message, int keyHash) {
        boolean isManaged = TransactionSynchronizationManager.isActualTransactionActive()
                || TransactionSynchronizationManager.isSynchronizationActive()
                || EndedTransactions.isInListener();
        if (TransactionSynchronizationManager.hasResource(source)
                && ((hasOneManager && isManaged) || !isInTransaction())) {
            afterEnd(jdbc -> insert(jdbc, message, keyHash));
        } else {
            alone(jdbc -> insert(jdbc, message, keyHash));
        }
    }

    /** For the callbacks after a commit. Turning auto-commit on commits what has been written since. */
    void commitAgain() {
        afterEnd(jdbc -> true);
    }

    /** Whether a method that joined the thread's transaction has failed. */
    boolean isRollbackOnly() {
        return TransactionSynchronizationManager.getResource(source) instanceof ResourceHolderSupport holder
                && holder.isRollbackOnly();
    }

    /** Undoes what the callbacks after a commit have written. */
    void rollBackAgain() {
        joined.execute((ConnectionCallback<Boolean>) connection -> {
            connection.rollback();
            return true;
        });
    }

    Batch batch() {
        List<Batch> found = alone(jdbc -> jdbc.query(
                sql("select producer, batch_number, message_ids from weft_outbox_batch where id = 1"),
                (row, i) -> new Batch(
                        row.getLong(1),
                        row.getLong(2),
                        Stream.of(StringUtils.commaDelimitedListToStringArray(row.getString(3)))
                                .map(Long::valueOf)
                                .toList())));
        if (!found.isEmpty()) {
            return found.get(0);
        }
        try {
            update("insert into weft_outbox_batch (id, producer, batch_number) values (1, 0, 0)");
            return new Batch(0, 0, List.of());
        } catch (DuplicateKeyException anotherInstanceWasFirst) {
            return batch();
        }
    }

    /** Does nothing if another instance has replaced it first. */
    void replace(Batch old, Batch next) {
        update(
                "update weft_outbox_batch set producer = ?, batch_number = ?, message_ids = ? where id = 1 and producer = ? and batch_number = ?",
                next.producer,
                next.number,
                StringUtils.collectionToCommaDelimitedString(next.ids),
                old.producer,
                old.number);
    }

    /** The oldest, but for the keys of which one has been refused and is not due again. */
    List<Waiting> waiting(int most, long nowMs) {
        return alone(jdbc -> jdbc.query(
                sql("select id, subject, key_hash, octet_length(headers) + octet_length(payload) from weft_outbox"
                        + " where key_hash not in (select key_hash from weft_outbox where retry_at > ?) order by id limit "
                        + most),
                (row, i) -> new Waiting(row.getLong(1), row.getString(2), row.getInt(3), row.getLong(4)),
                nowMs));
    }

    List<Row> rows(List<Long> ids) {
        return alone(jdbc -> jdbc.query(
                sql("select id, refusals, subject, headers, payload from weft_outbox where id in " + marks(ids)
                        + " order by id"),
                (row, i) -> new Row(
                        row.getLong(1),
                        row.getInt(2),
                        new KeptMessage(row.getString(3), row.getBytes(4), row.getBytes(5))),
                ids.toArray()));
    }

    void delete(List<Long> ids) {
        if (!ids.isEmpty()) {
            update("delete from weft_outbox where id in " + marks(ids), ids.toArray());
        }
    }

    void postpone(Refusal refusal, List<Long> ids) {
        String error = refusal.error.substring(0, Math.min(refusal.error.length(), MAX_ERROR_LENGTH));
        update(
                "update weft_outbox set refusals = refusals + 1, retry_at = ?, last_error = ? where id in "
                        + marks(ids),
                Stream.concat(Stream.of(refusal.retryAtMs, error), ids.stream()).toArray());
    }

    private boolean exists() {
        try {
            alone(jdbc -> jdbc.queryForList(sql("select m.id from weft_outbox m, weft_outbox_batch b where 1 = 0")));
            return true;
        } catch (BadSqlGrammarException e) {
            return false;
        }
    }

    private int insert(JdbcTemplate jdbc, KeptMessage message, int keyHash) {
        return jdbc.update(
                sql("insert into weft_outbox (subject, key_hash, headers, payload) values (?, ?, ?, ?)"),
                message.subject(),
                keyHash,
                message.headers(),
                message.body());
    }

    private void update(String statement, Object... arguments) {
        alone(jdbc -> jdbc.update(sql(statement), arguments));
    }

    private <T> T alone(Function<JdbcTemplate, T> work) {
        try (Connection own = source.getConnection()) {
            return autoCommitting(own, work);
        } catch (SQLException e) {
            throw new CannotGetJdbcConnectionException("The outbox cannot use its database.", e);
        }
    }

    /** On the thread's connection, which has no transaction or one that has ended. */
    private void afterEnd(Function<JdbcTemplate, ?> work) {
        joined.execute((ConnectionCallback<?>) connection -> autoCommitting(connection, work));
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

    private String sql(String statement) {
        return statement.replace(DEFAULT_NAME, name);
    }

    private static String marks(List<Long> ids) {
        return "(" + String.join(",", Collections.nCopies(ids.size(), "?")) + ")";
    }

    private static String schema() {
        try {
            return new ClassPathResource(SCHEMA, OutboxTable.class.getClassLoader()).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

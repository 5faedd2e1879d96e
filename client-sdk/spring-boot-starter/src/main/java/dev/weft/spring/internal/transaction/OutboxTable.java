package dev.weft.spring.internal.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.stream.KeptMessage;
import dev.weft.spring.internal.DeclarationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.util.StringUtils;

/** The outbox's SQL. But for a caller's insert, each statement commits by itself, so an instance that freezes or vanishes holds no lock. */
public final class OutboxTable {
    public static final String SCHEMA = "dev/weft/spring/outbox.sql";

    private static final String DEFAULT_NAME = "weft_outbox";
    private static final int MAX_ERROR_LENGTH = 1000;

    final OutboxConnections connections;

    private final String name;

    /** The one batch that may be on its way, by the ids of its rows. It has none once it is settled. */
    record Batch(long producer, long number, List<Long> ids) {}

    /** What is needed of a row to choose it for a batch. */
    record Waiting(long id, String subject, int keyHash, long bytes) {}

    record Row(long id, int refusals, KeptMessage message) {}

    record Refusal(long retryAtMs, String error) {}

    public OutboxTable(DataSource source, String name) {
        connections = new OutboxConnections(source);
        this.name = name;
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
        return connections.alone(jdbc ->
                Objects.requireNonNull(jdbc.queryForObject(sql("select count(*) from weft_outbox"), Long.class)));
    }

    /** In the thread's transaction. Returns the row's id. */
    long insert(KeptMessage message, int keyHash) {
        return insert(connections.joined, message, keyHash);
    }

    void insertAlone(KeptMessage message, int keyHash) {
        connections.outsideTransaction(jdbc -> insert(jdbc, message, keyHash));
    }

    /** For a callback after a transaction's end: sees to it that these rows, which were written on the thread's connection, are committed. */
    void commit(List<Long> ids) {
        if (connections.isOnlyResource()) {
            // This fails if an error has aborted the transaction, whose commit PostgreSQL would silently turn into a
            // rollback.
            connections.joined.execute("select 1");
            connections.outsideTransaction(jdbc -> true);
        } else {
            // It may be another manager's transaction that has ended, and then this connection's must stay open.
            connections.alone(own -> {
                ids.forEach(id -> moveUnlessCommitted(id, own));
                return true;
            });
        }
    }

    Batch batch() {
        List<Batch> found = connections.alone(jdbc -> jdbc.query(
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
        return connections.alone(jdbc -> jdbc.query(
                sql("select id, subject, key_hash, octet_length(headers) + octet_length(payload) from weft_outbox"
                        + " where key_hash not in (select key_hash from weft_outbox where retry_at > ?) order by id limit "
                        + most),
                (row, i) -> new Waiting(row.getLong(1), row.getString(2), row.getInt(3), row.getLong(4)),
                nowMs));
    }

    List<Row> rows(List<Long> ids) {
        return connections.alone(jdbc -> jdbc.query(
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
            connections.alone(
                    jdbc -> jdbc.queryForList(sql("select m.id from weft_outbox m, weft_outbox_batch b where 1 = 0")));
            return true;
        } catch (BadSqlGrammarException e) {
            return false;
        }
    }

    private void moveUnlessCommitted(long id, JdbcTemplate own) {
        if (!own.queryForList(sql("select id from weft_outbox where id = ?"), id)
                .isEmpty()) {
            return;
        }
        connections.joined.query(
                sql("select subject, headers, payload, key_hash from weft_outbox where id = ?"),
                row -> {
                    var message = new KeptMessage(row.getString(1), row.getBytes(2), row.getBytes(3));
                    if (connections.joined.update(sql("delete from weft_outbox where id = ?"), id) == 1) {
                        insert(own, message, row.getInt(4));
                    }
                },
                id);
    }

    private long insert(JdbcTemplate jdbc, KeptMessage message, int keyHash) {
        var keys = new GeneratedKeyHolder();
        JdbcClient.create(jdbc)
                .sql(sql("insert into weft_outbox (subject, key_hash, headers, payload) values (?, ?, ?, ?)"))
                .params(message.subject(), keyHash, message.headers(), message.body())
                .update(keys, "id");
        return Objects.requireNonNull(keys.getKey()).longValue();
    }

    private void update(String statement, Object... arguments) {
        connections.alone(jdbc -> jdbc.update(sql(statement), arguments));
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

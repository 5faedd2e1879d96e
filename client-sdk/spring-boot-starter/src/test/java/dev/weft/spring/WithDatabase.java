package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.weft.client.Payload;
import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.Token;
import dev.weft.client.proxy.WeftPublish;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

/** For each test a new database, and a new stream of the subjects under {@code books} that hardly remembers ids. */
abstract class WithDatabase extends WithBroker {
    static final Duration ID_WINDOW = Duration.ofMillis(100);

    final Streams streams = outside.streams();
    HikariDataSource pool;
    PlatformTransactionManager manager;

    /** Outside the application's pool. */
    JdbcTemplate jdbc;

    interface Books {
        @WeftPublish(value = "books.{kind}", durable = true)
        void write(@Token String kind, String text);

        @WeftPublish(value = "{stream}.{kind}", durable = true)
        void write(@Token String stream, @Token String kind, @Header("key") String key, String text);

        @WeftPublish(value = "books.raw", durable = true)
        Mono<Void> later(Payload payload);

        @WeftPublish("books.plain")
        void tell(byte[] bytes);

        @WeftPublish(value = "books.now", durable = true, immediate = true)
        void now(String text);

        @WeftPublish(value = "books.numbered", durable = true)
        long numbered(String text);
    }

    @ImportWeftClients(Books.class)
    static class Library {}

    @BeforeEach
    void open() {
        streams.add(StreamSpec.of("books", "books.>").withIdWindow(ID_WINDOW)).block();
        pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
        pool.setAutoCommit(false); // so that nothing is committed by luck
        manager = new JdbcTransactionManager(pool);
        jdbc = new JdbcTemplate(new DriverManagerDataSource(pool.getJdbcUrl()));
    }

    @AfterEach
    void close() {
        pool.close();
        jdbc.execute("shutdown");
        streams.list().concatMap(info -> streams.remove(info.spec().name())).blockLast();
    }

    ApplicationContextRunner library(String... properties) {
        return application(Library.class)
                .withPropertyValues(properties)
                .withBean(DataSource.class, () -> new TransactionAwareDataSourceProxy(pool))
                .withBean(PlatformTransactionManager.class, () -> manager);
    }

    void commit(Runnable work) {
        new TransactionTemplate(manager).executeWithoutResult(status -> work.run());
    }

    void commit(int propagation, Runnable work) {
        new TransactionTemplate(manager, new DefaultTransactionDefinition(propagation))
                .executeWithoutResult(status -> work.run());
    }

    void rollBack(int propagation, Runnable work) {
        new TransactionTemplate(manager, new DefaultTransactionDefinition(propagation)).executeWithoutResult(status -> {
            work.run();
            status.setRollbackOnly();
        });
    }

    List<StoredMessage> messages(String stream) {
        return streams.read(stream, Read.fromStart().untilEnd()).collectList().block();
    }

    List<String> texts(String stream) {
        return messages(stream).stream().map(each -> each.message().text()).toList();
    }

    int waiting() {
        return jdbc.queryForObject("select count(*) from weft_outbox", Integer.class);
    }

    void assertStored(boolean outbox, String... texts) {
        if (outbox) {
            until(() -> waiting() == 0);
        }
        assertThat(texts("books")).containsExactly(texts);
    }

    static void afterCommit(Runnable work) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                work.run();
            }
        });
    }

    static void afterCompletion(Runnable work) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                work.run();
            }
        });
    }
}

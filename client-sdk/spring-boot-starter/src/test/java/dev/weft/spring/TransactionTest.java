package dev.weft.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import dev.weft.client.Payload;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.proxy.WeftClients;
import dev.weft.client.stream.Streams;
import io.r2dbc.spi.ConnectionFactories;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Publications follow their transaction. What takes a boolean holds without the outbox and with it. */
class TransactionTest extends WithDatabase {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void messagesAreSentAfterTheCommitInOrderAndNeverAfterARollback(boolean outbox) {
        library("weft.outbox.enabled=" + outbox).run(context -> {
            Books books = context.getBean(Books.class);
            rollBack(PROPAGATION_REQUIRED, () -> {
                books.write("a", "undone");
                books.tell("undone".getBytes(UTF_8));
                books.now("at once");
            });
            commit(() -> {
                books.write("a", "one");
                books.later(Payload.of("two")).block();
                books.write("b", "three");
                assertThat(texts("books")).containsExactly("at once");
            });
            books.write("a", "outside");

            assertStored(outbox, "at once", "one", "two", "three", "outside");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void innerTransactionsAndSavepointsDecideForTheirOwnMessages(boolean outbox) {
        library("weft.outbox.enabled=" + outbox).run(context -> {
            Books books = context.getBean(Books.class);
            rollBack(PROPAGATION_REQUIRED, () -> {
                books.write("a", "outer");
                commit(PROPAGATION_REQUIRES_NEW, () -> books.write("a", "inner"));
            });
            commit(() -> {
                rollBack(PROPAGATION_NESTED, () -> books.write("a", "first nested"));
                books.write("a", "before");
                rollBack(PROPAGATION_NESTED, () -> books.write("a", "second nested"));
                rollBack(PROPAGATION_REQUIRES_NEW, () -> books.write("a", "new"));
                commit(PROPAGATION_NESTED, () -> books.write("a", "kept"));
            });

            assertStored(outbox, "inner", "before", "kept");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatTheCallbacksOfACommitPublishIsSent(boolean outbox) {
        pool.setMaximumPoolSize(1);
        library("weft.outbox.enabled=" + outbox).run(context -> {
            Books books = context.getBean(Books.class);
            commit(() -> afterCommit(() -> books.write("a", "alone")));
            commit(() -> {
                books.write("a", "inside");
                afterCommit(() -> books.write("a", "behind"));
            });
            commit(() -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    books.write("a", "before the commit");
                }

                @Override
                public void afterCompletion(int status) {
                    books.write("a", "at the end");
                }
            }));

            commit(() -> {
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public int getOrder() {
                        return HIGHEST_PRECEDENCE;
                    }

                    @Override
                    public void afterCommit() {
                        books.write("a", "ahead of all callbacks");
                    }
                });
                books.write("a", "within");
            });

            assertStored(
                    outbox,
                    "alone",
                    "inside",
                    "behind",
                    "before the commit",
                    "at the end",
                    "within",
                    "ahead of all callbacks");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessageThatCouldNeverBeSentFailsItsTransaction(boolean outbox) {
        library("weft.outbox.enabled=" + outbox).run(context -> {
            Books books = context.getBean(Books.class);
            Payload huge = Payload.of(new byte[outside.maxMessageBytes() + 1]);
            assertThatThrownBy(() -> commit(() -> {
                        books.write("a", "undone");
                        books.later(huge).block();
                    }))
                    .hasFieldOrPropertyWithValue("reason", Reason.TOO_LARGE);
            assertThatThrownBy(() -> commit(() -> books.later(Payload.of("x").withHeader(Streams.ID, " "))
                            .block()))
                    .hasMessageStartingWith("The weft-id is blank");
            assertThatThrownBy(() -> commit(() -> books.numbered("x")))
                    .hasMessageContainingAll("Books.numbered", "immediate = true");

            assertThat(books.numbered("first")).isEqualTo(1);
            assertStored(outbox, "first");
        });
    }

    @Test
    void aPlainPublicationKeepsTheBytesThatItWasGiven() {
        library().withBean(WeftClients.class, () -> WeftClients.of(outside)).run(context -> {
            commit(() -> {
                byte[] reused = "one".getBytes(UTF_8);
                context.getBean(Books.class).tell(reused);
                reused[0] = 'x';
                assertThat(texts("books")).isEmpty();
            });

            until(() -> !texts("books").isEmpty());
            assertThat(texts("books")).containsExactly("one");
        });
    }

    @Test
    void aFailureAfterTheCommitReachesTheCallerAndSparesTheOtherMessages() {
        library().run(context -> {
            Books books = context.getBean(Books.class);
            assertThatThrownBy(() -> commit(() -> {
                        books.write("nowhere", "a", "k", "lost");
                        books.write("a", "sent");
                    }))
                    .hasFieldOrPropertyWithValue("reason", Reason.NO_STREAM)
                    .hasMessageStartingWith("The transaction has committed, but 1 of its 2 messages");

            assertThat(texts("books")).containsExactly("sent");
        });
    }

    @Test
    void aFailureAfterTheCommitSparesTheApplicationsCallbacks() {
        library().run(context -> {
            Books books = context.getBean(Books.class);
            assertThatThrownBy(() -> commit(() -> {
                        books.write("nowhere", "a", "k", "lost");
                        afterCommit(() -> books.write("a", "behind"));
                    }))
                    .hasMessageContainingAll("The transaction has committed", "Do not repeat");

            assertThat(texts("books")).containsExactly("behind");
        });
    }

    @Test
    void aFailureAfterAReactiveCommitSparesTheApplicationsCallbacks() {
        var transaction = TransactionalOperator.create(
                new R2dbcTransactionManager(ConnectionFactories.get("r2dbc:h2:mem:///reactive")));
        library().run(context -> {
            streams.remove("books").block();
            var wasCalled = new AtomicBoolean();
            var callback = new org.springframework.transaction.reactive.TransactionSynchronization() {
                @Override
                public Mono<Void> afterCommit() {
                    return Mono.fromRunnable(() -> wasCalled.set(true));
                }
            };
            Mono<?> work = context.getBean(Books.class)
                    .later(Payload.of("lost"))
                    .then(
                            org.springframework.transaction.reactive.TransactionSynchronizationManager
                                    .forCurrentTransaction())
                    .doOnNext(current -> current.registerSynchronization(callback));

            assertThatThrownBy(() -> transaction.transactional(work).block())
                    .hasStackTraceContaining("The transaction has committed");
            assertThat(wasCalled).isTrue();
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMethodThatJoinsAnEndedTransactionHasItsMessageSentUnlessItFails(boolean outbox) {
        pool.setMaximumPoolSize(1);
        library("weft.outbox.enabled=" + outbox).run(context -> {
            Books books = context.getBean(Books.class);
            manager = new JdbcTransactionManager(pool); // which the application's context does not know
            commit(() -> afterCompletion(() -> commit(() -> books.write("a", "joined"))));
            rollBack(
                    PROPAGATION_REQUIRED,
                    () -> afterCompletion(() -> commit(() -> books.write("a", "after a rollback"))));
            commit(() -> afterCompletion(() -> {
                rollBack(PROPAGATION_REQUIRED, () -> books.write("a", "undone"));
                books.write("a", "directly");
            }));

            assertStored(outbox, "joined", "after a rollback", "directly");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMethodThatFailsInACallbackOfTheCommitHasNothingSent(boolean outbox) {
        library("weft.outbox.enabled=" + outbox).run(context -> {
            Books books = context.getBean(Books.class);
            Runnable failing = () -> rollBack(PROPAGATION_REQUIRED, () -> books.write("a", "undone"));
            commit(() -> {
                books.write("a", "before it");
                afterCommit(failing);
            });
            commit(() -> {
                afterCommit(failing);
                books.write("a", "behind it");
            });
            commit(() -> afterCommit(failing));
            commit(() -> afterCommit(() -> commit(() -> books.write("a", "joined"))));

            assertStored(outbox, "before it", "behind it", "joined");
        });
    }

    @Test
    void theOutboxRefusesAMethodWhoseTransactionCanOnlyRollBack() {
        library("weft.outbox.enabled=true").run(context -> {
            Books books = context.getBean(Books.class);
            var refusal = new AtomicReference<Throwable>();
            commit(() -> afterCompletion(() -> {
                rollBack(PROPAGATION_REQUIRED, () -> {});
                refusal.set(catchThrowable(() -> commit(() -> books.write("a", "joined"))));
                commit(PROPAGATION_REQUIRES_NEW, () -> books.write("a", "its own"));
            }));

            assertThat(refusal.get()).hasMessageContainingAll("Books.write", "only roll back", "REQUIRES_NEW");
            assertStored(true, "its own");
        });
    }

    @Test
    void anotherDatabasesTransactionNeitherLosesAMessageNorCommitsThisOnesWork() {
        var foreign = new TransactionTemplate(new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")));
        library("weft.outbox.enabled=true").run(context -> {
            Books books = context.getBean(Books.class);
            commit(() -> afterCompletion(() -> foreign.executeWithoutResult(status -> books.write("a", "within"))));
            foreign.executeWithoutResult(status -> commit(() ->
                    afterCompletion(() -> commit(PROPAGATION_REQUIRES_NEW, () -> books.write("a", "once")))));
            rollBack(PROPAGATION_REQUIRED, () -> {
                books.write("a", "undone");
                foreign.executeWithoutResult(status -> afterCommit(() -> books.write("a", "behind")));
            });
            assertThatThrownBy(() -> foreign.executeWithoutResult(status -> {
                        new JdbcTemplate(pool).execute("select 1");
                        books.write("a", "refused");
                    }))
                    .hasMessageContaining("cannot write to the outbox");

            assertStored(true, "within", "once", "behind");
        });
    }

    @Test
    void theOutboxTakesNoSecondConnectionWhereATransactionIsOnlySupported() {
        pool.setMaximumPoolSize(1);
        library("weft.outbox.enabled=true").run(context -> {
            commit(PROPAGATION_SUPPORTS, () -> {
                new JdbcTemplate(pool).execute("select 1");
                context.getBean(Books.class).write("a", "one");
            });

            assertStored(true, "one");
        });
    }

    @Test
    void aTransactionHoldsNoMoreThanTheMemoryBudget() {
        library("weft.memory-budget=1MB").run(context -> {
            assertThatThrownBy(() -> commit(() -> IntStream.range(0, 11)
                            .forEach(i -> context.getBean(Books.class).tell(new byte[100_000]))))
                    .hasFieldOrPropertyWithValue("reason", Reason.HELD)
                    .hasMessageContaining("weft.memory-budget");
            assertThat(texts("books")).isEmpty();
        });
    }

    @Test
    void aReactiveTransactionIsFollowedButCannotUseTheOutbox() {
        var transaction = TransactionalOperator.create(
                new R2dbcTransactionManager(ConnectionFactories.get("r2dbc:h2:mem:///reactive")));
        library().run(context -> {
            Books books = context.getBean(Books.class);
            Mono<Void> failing = books.later(Payload.of("undone")).then(Mono.error(new ArithmeticException()));
            assertThatThrownBy(() -> transaction.transactional(failing).block())
                    .isInstanceOf(ArithmeticException.class);
            Mono<Long> countedInside = books.later(Payload.of("one"))
                    .publishOn(Schedulers.parallel())
                    .then(books.later(Payload.of("two")))
                    .then(streams.info("books").map(info -> info.messages()));

            assertThat(transaction.transactional(countedInside).block()).isZero();
            assertThat(texts("books")).containsExactly("one", "two");
        });
        library("weft.outbox.enabled=true")
                .run(context -> assertThatThrownBy(() -> transaction
                                .transactional(context.getBean(Books.class).later(Payload.of("x")))
                                .block())
                        .hasMessageContaining("cannot join a reactive transaction"));
    }
}

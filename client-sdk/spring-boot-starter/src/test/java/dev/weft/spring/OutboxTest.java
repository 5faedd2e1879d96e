package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.test.EmbeddedBroker;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.SenderContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The outbox on H2. The system tests have it on PostgreSQL, with kills. */
class OutboxTest extends WithDatabase {
    private static final String NO_BROKER = "weft.url=ipc:///dev/shm/weft-of-no-broker";

    @Test
    void whatWasCommittedWithoutABrokerIsSentByTheNextInstanceWithItsHeaders() {
        List<String> all = IntStream.range(0, 1500).mapToObj(Integer::toString).toList();
        outbox(NO_BROKER)
                .withBean(ObservationRegistry.class, OutboxTest::tracing)
                .run(context -> {
                    Books books = context.getBean(Books.class);
                    commit(() -> {
                        books.later(Payload.of("é\0")
                                        .withKey("k\0")
                                        .withReplyTo("back")
                                        .withHeader(Streams.ID, "mine"))
                                .block();
                        all.forEach(text -> books.write("kind" + text.length(), text));
                    });
                    var meters = new SimpleMeterRegistry();
                    context.getBean(MeterBinder.class).bindTo(meters);
                    until(() -> meters.get("weft.outbox.messages").gauge().value() == 1501);
                });

        outbox().run(context -> until(() -> waiting() == 0));

        assertThat(texts("books").subList(1, 1501)).isEqualTo(all);
        Message first = messages("books").get(0).message();
        assertThat(first.text()).isEqualTo("é\0");
        assertThat(first.headers()).isEqualTo(Map.of("key", "k\0", Streams.ID, "mine", "traceparent", "of the commit"));
        assertThat(first.replyTo()).contains("back");
    }

    @Test
    void aBatchThatWasStoredAndNotDeletedIsNotStoredAgainAfterItsIdsAndMessagesAreGone() {
        streams.add(StreamSpec.of("jobs", "jobs.>")
                        .withIdWindow(ID_WINDOW)
                        .withRetention(StreamSpec.Retention.WORK_QUEUE))
                .block();
        storeWithoutDeleting("jobs", "one");
        streams.consume("jobs", Consume.named("worker"))
                .next()
                .flatMap(delivery -> delivery.ack())
                .block();
        broker.restart();
        passTheIdWindow("jobs");

        outbox().run(context -> until(() -> waiting() == 0));

        assertThat(texts("jobs")).doesNotContain("one").isNotEmpty();
    }

    @Test
    void aDatabaseThatIsPutBackToABatchLongSettledGoesOn() {
        outbox().run(context -> {
            Books books = context.getBean(Books.class);
            books.write("a", "one");
            until(() -> waiting() == 0);
            books.write("a", "two");
            until(() -> waiting() == 0);
        });
        outbox(NO_BROKER).run(context -> context.getBean(Books.class).write("a", "restored"));
        jdbc.update("update weft_outbox_batch set batch_number = 1, message_ids = (select max(id) from weft_outbox)");

        outbox().run(context -> until(() -> waiting() == 0));

        assertThat(texts("books")).containsExactly("one", "two", "restored");
    }

    @Test
    void aRefusedMessageHoldsOnlyItsKeyUntilItsStreamTakesIt() {
        outbox().run(context -> {
            Books books = context.getBean(Books.class);
            commit(() -> {
                books.write("late", "a", "ann", "first");
                books.write("late", "b", "ann", "second");
                books.write("books", "a", "bob", "other");
            });
            until(() -> waiting() == 2);
            assertThat(texts("books")).containsExactly("other");
            assertThat(jdbc.queryForList("select last_error from weft_outbox order by id", String.class)
                            .get(0))
                    .contains("late.a");

            streams.add(StreamSpec.of("late", "late.>").withMaxMessages(1).withRefusalWhenFull(true))
                    .block();
            until(() -> waiting() == 1);
            streams.edit("late", spec -> spec.withMaxMessages(0)).block();
            until(() -> waiting() == 0);

            assertThat(texts("late")).containsExactly("first", "second");
        });
    }

    @Test
    void aMessageThatItsStreamRefusesIsPassedOnlyByOtherKeysOfItsBatch() {
        outbox(NO_BROKER).run(context -> {
            Books books = context.getBean(Books.class);
            // The two keys have the same hashCode().
            books.write("books", "a", "Aa", "first");
            books.write("books", "a", "Aa", "second");
            books.write("books", "a", "BB", "other");
        });
        jdbc.update("update weft_outbox set headers = ? where id = (select min(id) from weft_outbox)", (Object)
                StoreHeaders.encode(":expect", "1"));

        outbox().run(context -> until(() -> waiting() == 0));

        assertThat(texts("books")).containsExactly("other", "first", "second");
    }

    @Test
    void severalInstancesSendEachMessageOnceAndEachKeyInOrder() {
        outbox().run(first -> outbox().run(second -> {
            List<Books> instances = List.of(first.getBean(Books.class), second.getBean(Books.class));
            IntStream.range(0, 4).parallel().forEach(key -> {
                for (int i = 0; i < 100; i++) {
                    int number = i;
                    commit(() -> instances
                            .get(number % 2)
                            .write("books", "kind" + number % 3, "k" + key, key + ":" + number));
                }
            });
            until(() -> waiting() == 0);

            List<String> stored = texts("books");
            assertThat(stored).hasSize(400);
            for (String key : List.of("0:", "1:", "2:", "3:")) {
                assertThat(stored.stream().filter(text -> text.startsWith(key)))
                        .containsExactlyElementsOf(
                                IntStream.range(0, 100).mapToObj(i -> key + i).toList());
            }
        }));
    }

    @Test
    void theLargestMessageGoesBetweenSmallOnesAndBeforeTheServiceEnds() {
        int most = 1 << 20;
        try (var small = EmbeddedBroker.start(settings -> settings.withMaxMessage(most))) {
            Streams its = small.connect().streams();
            its.add(StreamSpec.of("books", "books.>")).block();
            outbox("weft.url=" + small.url()).run(context -> {
                Books books = context.getBean(Books.class);
                Flux.just(1, most - 24, most / 2, most / 2, 1)
                        .publishOn(Schedulers.parallel())
                        .concatMap(size -> books.later(Payload.of(new byte[size])))
                        .blockLast();
            });

            assertThat(its.read("books", Read.fromStart().untilEnd())
                            .map(each -> each.message().payload().length)
                            .toIterable())
                    .containsExactly(1, most - 24, most / 2, most / 2, 1);
        }
    }

    @Test
    void theGaugeDoesNotWaitForADatabaseThatIsBusy() {
        pool.setMaximumPoolSize(1);
        pool.setConnectionTimeout(Duration.ofHours(1).toMillis());
        outbox().run(context -> {
            var meters = new SimpleMeterRegistry();
            context.getBean(MeterBinder.class).bindTo(meters);
            commit(() -> assertThat(meters.get("weft.outbox.messages").gauge().value())
                    .isNaN());
            until(() -> meters.get("weft.outbox.messages").gauge().value() == 0);
        });
    }

    @Test
    void aTransactionThatCannotWriteToItIsRefused() {
        var readOnly = new TransactionTemplate(manager);
        readOnly.setReadOnly(true);
        var foreign = new TransactionTemplate(new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")));
        outbox().run(context -> {
            for (TransactionTemplate transaction : List.of(readOnly, foreign)) {
                assertThatThrownBy(() -> transaction.executeWithoutResult(
                                status -> context.getBean(Books.class).write("a", "x")))
                        .hasMessageContainingAll("Books.write", "cannot write to the outbox");
            }
        });
        assertThat(waiting()).isZero();
        assertThat(texts("books")).isEmpty();
    }

    @Test
    void anOutboxThatCannotWorkStopsTheStart() {
        outbox("weft.outbox.create-tables=false")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("weft_outbox_batch", "outbox.sql"));
        outbox("weft.outbox.table=a;drop")
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("weft.outbox.table"));
        outbox().withClassLoader(new FilteredClassLoader(JdbcTemplate.class))
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("spring-jdbc"));
        plainApplication()
                .withPropertyValues("weft.outbox.enabled=true")
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageContaining("needs a DataSource"));
    }

    @Test
    void aServiceWithATableOfItsOwnLeavesTheOthersMessagesAlone() {
        outbox(NO_BROKER).run(context -> context.getBean(Books.class).write("a", "theirs"));
        outbox("weft.outbox.table=mine").run(context -> {
            context.getBean(Books.class).write("a", "mine");
            until(() -> !texts("books").isEmpty());
        });

        assertThat(texts("books")).containsExactly("mine");
        assertThat(waiting()).isOne();
    }

    private ApplicationContextRunner outbox(String... properties) {
        return library(properties).withPropertyValues("weft.outbox.enabled=true");
    }

    /** Leaves things as a crash does between the stream's answer and the deletion. */
    private void storeWithoutDeleting(String stream, String text) {
        outbox(NO_BROKER).run(context -> context.getBean(Books.class).write(stream, "a", "k", text));
        jdbc.execute("create table pin (id bigint references weft_outbox (id))");
        jdbc.execute("insert into pin select id from weft_outbox");
        outbox().run(context -> until(() -> texts(stream).contains(text)));
        jdbc.execute("drop table pin");
        assertThat(waiting()).isOne();
    }

    /** Until the stream takes a repeat for a new message. */
    private void passTheIdWindow(String stream) {
        Mono<Long> probe =
                streams.publish(stream + ".probe", Payload.of("probe").withHeader(Streams.ID, "probe"));
        long first = probe.block();
        until(() -> probe.block() > first);
    }

    private static ObservationRegistry tracing() {
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<SenderContext<Object>>() {
            @Override
            public void onStart(SenderContext<Object> context) {
                context.getSetter().set(context.getCarrier(), "traceparent", "of the commit");
            }

            @Override
            public boolean supportsContext(Observation.Context context) {
                return context instanceof SenderContext;
            }
        });
        return registry;
    }
}

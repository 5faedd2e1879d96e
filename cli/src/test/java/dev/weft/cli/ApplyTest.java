package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.Permission;
import dev.weft.broker.Permission.Patterns;
import dev.weft.client.Weft;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.FabricUrl;
import dev.weft.streams.StoreSettings;
import dev.weft.streams.StreamStore;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code weft stream apply}, against a broker in this JVM. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ApplyTest {
    @TempDir
    private static Path directory;

    private static Broker broker;
    private static StreamStore store;
    private static Weft weft;
    private static Streams streams;

    @BeforeAll
    static void start() {
        broker = Broker.start(BrokerSettings.named("north")
                .withMaxMessage(1 << 20)
                .withMemoryBudget(64 << 20)
                .withInsecure()
                .withListen(List.of(FabricUrl.parse("tcp://127.0.0.1:0"))));
        store = StreamStore.start(broker, StoreSettings.of(directory.resolve("data"), directory.resolve("buffers")));
        weft = Weft.connect(broker.urls().getFirst().toString());
        streams = weft.streams();
    }

    @AfterAll
    static void stop() {
        CloseHelper.closeAll(weft, store, broker);
    }

    @Test
    void changesAreAppliedAndWhatIsLeftOutStays() throws IOException {
        String first = """
                orders:
                  subjects: [orders.>]
                  max-age: 7d
                  consumers:
                    billing: {filter: orders.eu}
                    audit:
                010: {subjects: no, sync: false}
                """;
        apply(0, first);
        publish("orders.eu", "orders.eu", "orders.us");
        streams.consume("orders", Consume.named("audit"))
                .take(1)
                .concatMap(each -> each.ack())
                .blockLast();
        apply(0, first);

        apply(0, """
                orders:
                  subjects: [orders.>, returns]
                  consumers:
                    audit: {from: now, by-key: true}
                    late: {from: now}
                """);
        apply(
                0,
                "orders: {subjects: [orders.>, returns], consumers: {billing: {filter: orders.us}}, allow-drop: true}");

        assertThat(streams.info("orders").block().spec()).isEqualTo(StreamSpec.of("orders", "orders.>", "returns"));
        assertThat(streams.info("orders").block().consumers())
                .extracting(ConsumerInfo::name, ConsumerInfo::filter, ConsumerInfo::lag, ConsumerInfo::byKey)
                .containsExactly(
                        tuple("audit", ">", 2L, true),
                        tuple("billing", "orders.us", 1L, false),
                        tuple("late", ">", 0L, false));
        assertThat(streams.info("010").block().spec())
                .isEqualTo(StreamSpec.of("010", "no").withSync(false));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            count   | retention: limits                                  | max-messages: 1
            size    | retention: limits                                  | max-size: 1
            subject | retention: limits                                  | max-per-subject: 1
            age     | retention: limits                                  | max-age: 100ms
            kind    | retention: limits                                  | retention: interest
            filter  | retention: interest, consumers: {c: {filter: '>'}} | retention: interest, consumers: {c: {filter: other}}
            """, quoteCharacter = '"')
    void messagesAreDroppedOnlyWhereThatIsAllowed(String name, String before, String after)
            throws IOException, InterruptedException {
        String form = name + ": {subjects: " + name + ", %s}";
        apply(0, form.formatted(before));
        publish(name, name);
        Thread.sleep(after.contains("max-age") ? 101 : 0);

        assertThat(refuse("good: {subjects: good}\n" + form.formatted(after))).contains("allow-drop");

        apply(0, form.formatted(after + ", allow-drop: true"));
        assertThat(streams.info(name)
                        .repeat()
                        .filter(info -> info.messages() < 2)
                        .blockFirst(Duration.ofSeconds(30)))
                .isNotNull();
    }

    @Test
    void whatLosesNothingNeedsNoAllowDrop() throws IOException {
        apply(0, "kept: {subjects: kept.*, consumers: {idle: {filter: kept.us}, busy: {filter: kept.eu}}}");
        publish("kept.eu", "kept.eu", "kept.asia");

        apply(0, """
                kept:
                  subjects: kept.*
                  max-messages: 3
                  max-per-subject: 3
                  max-size: 1GiB
                  max-age: 1h
                  consumers: {idle: {filter: kept.none}, busy: {filter: kept.*}}
                """);
        apply(0, "kept: {subjects: kept.*, retention: interest, consumers: {all: {}}}");

        assertThat(streams.info("kept").block().messages()).isEqualTo(3);
    }

    @Test
    void aConsumerWithNoFilterKeepsItsOwn() throws IOException {
        apply(0, "own: {subjects: own.*, consumers: {c: {filter: own.eu}, d: {filter: own.us}}}");

        apply(0, "own: {subjects: own.*, consumers: {c: {by-key: true}, d: {}}}");

        assertThat(streams.info("own").block().consumers())
                .extracting(ConsumerInfo::filter, ConsumerInfo::byKey)
                .containsExactly(tuple("own.eu", true), tuple("own.us", false));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            o: {subjects: o.*, consumers: {c: {filter: o.us}}}                       | 2 messages waiting for 'o.eu'
            o: {subjects: o.*, max-messages: 1, consumers: {c: {by-key: true}}}      | would drop messages
            o: {subjects: o.*, replicas: 3, consumers: {d: {}}}                      | no storage brokers
            o: {subjects: o.*, retention: work-queue, consumers: {d: {}}}            | filters overlap
            n: {subjects: n, retention: work-queue, consumers: {c: {}, d: {}}}       | filters overlap
            n: {subjects: n, retention: work-queue, consumers: {c: {from: now}}}     | Leave out the 'from' of c
            n: {subjects: n, replicas: 3}                                            | no storage brokers
            n: {subjects: o.eu}                                                      | The stream o captures
            n: {subjects: good}                                                      | The stream good captures
            """, quoteCharacter = '"')
    void aRefusedFileChangesNothing(String refused, String words) throws IOException {
        apply(0, "o: {subjects: o.*, consumers: {c: {filter: o.eu}}}");
        streams.purge("o").block();
        publish("o.eu", "o.eu");

        assertThat(refuse("good: {subjects: good}\n" + refused)).contains(words);
    }

    @Test
    void aFileWithAStreamThatIsDeniedChangesNothing() throws IOException {
        var right = new Permission.Streams(List.of("*"), List.of("good"));
        apply(0, "theirs: {subjects: theirs}");
        broker.setPermissions(List.of(new Permission(List.of("*"), Patterns.ALL, Patterns.ALL, true, false, right)));
        try {
            for (String denied : List.of("n: {subjects: n}", "theirs: {subjects: theirs, consumers: {c: {}}}")) {
                assertThat(refuse("good: {subjects: good}\n" + denied)).contains("manage-streams");
            }
        } finally {
            broker.setPermissions(List.of());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            b: {subjects: b, maxAge: 7d}                 | the stream 'b': 'maxAge' is unknown
            b: {subjects: b, max-age: 7}                 | '7' is no time
            b: {max-age: 7d}                             | 0 patterns
            b: {subjects: b, sync: no}                   | Write true or false
            b: {subjects: b, consumers: [c]}             | in place of keys
            b: {subjects: b, consumers: {c: {from: x}}}  | the stream 'b', the consumer 'c': from is 'x'
            b: {subjects: [*.eu]}                        | at line 2
            good: {subjects: b}                          | duplicate key
            """, quoteCharacter = '"')
    void aMistakeIsNamedAndChangesNothing(String mistake, String words) throws IOException {
        assertThat(apply(2, "good: {subjects: good}\n" + mistake))
                .contains("streams.yaml", words)
                .hasLineCount(1);
        assertThat(streams.list().map(info -> info.spec().name()).collectList().block())
                .doesNotContain("good");
    }

    /** Sees that the streams and consumers stay as they are, and returns the error. */
    private static String refuse(String yaml) throws IOException {
        List<?> before = everything();
        String error = apply(2, yaml);
        assertThat(everything()).isEqualTo(before);
        return error;
    }

    /** But for the messages of the stream whose own grow old meanwhile. */
    private static List<?> everything() {
        return streams.list()
                .map(info -> tuple(
                        info.spec(),
                        info.spec().maxAge().isZero() ? info.messages() : 0,
                        info.consumers().stream()
                                .map(each -> tuple(each.name(), each.filter(), each.byKey()))
                                .toList()))
                .collectList()
                .block();
    }

    private static void publish(String... subjects) {
        List.of(subjects)
                .forEach(subject -> streams.publish(subject, new byte[1]).block());
    }

    private static String apply(int status, String yaml) throws IOException {
        Path file = Files.writeString(directory.resolve("streams.yaml"), yaml);
        var errors = new StringWriter();
        String[] arguments = {
            "stream",
            "apply",
            file.toString(),
            "--url",
            broker.urls().getFirst().toString()
        };
        assertThat(Main.run(new PrintWriter(new StringWriter()), new PrintWriter(errors, true), arguments))
                .as(errors::toString)
                .isEqualTo(status);
        return errors.toString();
    }
}

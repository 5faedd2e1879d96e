package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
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
        apply(0, "orders: {subjects: [orders.>, returns], consumers: {billing: {filter: orders.us}}}");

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
            count  | retention: limits                                | max-messages: 1
            kind   | retention: limits                                | retention: interest
            filter | retention: interest, consumers: {c: {filter: '>'}} | retention: interest, consumers: {c: {filter: other}}
            """, quoteCharacter = '"')
    void messagesAreDroppedOnlyWhereThatIsAllowed(String name, String before, String after) throws IOException {
        String form = name + ": {subjects: " + name + ", %s}";
        apply(0, form.formatted(before));
        publish(name, name);

        assertThat(apply(2, form.formatted(after))).contains("allow-drop");
        assertThat(streams.info(name).block().messages()).isEqualTo(2);

        apply(0, form.formatted(after + ", allow-drop: true"));
        assertThat(streams.info(name)
                        .repeat()
                        .filter(info -> info.messages() < 2)
                        .blockFirst(Duration.ofSeconds(30)))
                .isNotNull();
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

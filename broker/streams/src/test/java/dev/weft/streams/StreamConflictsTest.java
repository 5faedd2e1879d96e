package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Two stores, of which the first has the stream {@code orders} and is away. */
class StreamConflictsTest {
    private static final StreamSpec ORDERS = StreamSpec.of("orders", "orders.>");
    private static final Consume BILLING = Consume.named("billing");

    @TempDir
    Path directory;

    private Sites sites;
    private Site first;
    private Site second;
    private Streams streams;

    @BeforeEach
    void start() throws IOException {
        sites = new Sites(directory, 2, false);
        first = sites.stores.get(0);
        second = sites.stores.get(1);
        first.connect().streams().add(ORDERS).block(LIMIT);
        streams = sites.edge.connect().streams();
        putEach(streams, "orders.eu", "billed", "old");
        streams.consume("orders", BILLING).take(1).flatMap(Delivery::ack).blockLast(LIMIT);
        first.stopStore();
    }

    @AfterEach
    void stop() {
        sites.close();
    }

    @Test
    void aStreamThatIsAwayIsRememberedOnDiskAndToldToANewStore() throws IOException {
        second.stopStore();
        second.startStore();
        assertIsOnlyAway(second);

        var third = new Site(directory.resolve("third"));
        sites.stores.add(third);
        third.change = second.change;
        third.start();
        Await.until(() -> assertThat(third.broker.status().peers()).hasSize(3));
        assertIsOnlyAway(third);
        second.stopStore();
        assertIsOnlyAway(third);

        first.startStore();
        assertThat(read(streams, "orders")).containsExactly("billed", "old");
    }

    @Test
    void everyUseOfTwinsFailsUntilOneGivesWayWithItsMessagesAndConsumers() {
        addApart(ORDERS);
        putEach(streams, "orders.eu", "new");
        List<String> seen = new CopyOnWriteArrayList<>();
        var reading =
                streams.read("orders").doOnNext(each -> seen.add("read")).then().toFuture();
        var consuming = streams.consume("orders", Consume.named("audit"))
                .doOnNext(each -> seen.add("consumed"))
                .then()
                .toFuture();
        Await.until(() -> assertThat(seen).hasSize(2));

        meet();

        for (Publisher<?> use : List.of(
                Mono.fromFuture(reading),
                Mono.fromFuture(consuming),
                first.connect().streams().read("orders"),
                second.connect().streams().read("orders"),
                streams.consume("orders", BILLING),
                streams.publish("orders.eu", new byte[1]),
                streams.add(ORDERS),
                streams.info("orders"),
                streams.purge("orders"),
                streams.remove("orders"),
                streams.backup("orders", directory.resolve("half")))) {
            assertFails(use, Reason.CONFLICT, "'store-0'", "'store-1'", "weft stream resolve orders");
        }
        assertThat(list()).hasSize(2).allMatch(info -> info.trouble().contains("out of touch"));

        first.stopStore();
        second.stopStore();
        second.startStore();
        assertFails(streams.read("orders"), Reason.CONFLICT, "out of touch");
        assertFails(streams.resolve("orders", "store-1"), Reason.CONFLICT, "Start the broker 'store-0'");
        first.startStore();
        assertFails(streams.resolve("orders", "typo"), Reason.NO_STREAM, "'typo'");

        StreamInfo changed = streams.resolve("orders", null).single().block(LIMIT);

        assertThat(changed.broker()).isEqualTo("store-1");
        second.stopStore();
        second.startStore();
        putEach(streams, "orders.eu", "later");
        assertThat(read(streams, "orders")).containsExactly("billed", "old", "later");
        assertThat(read(streams, "orders-2")).containsExactly("new");
        assertThat(streams.consume("orders", BILLING)
                        .blockFirst(LIMIT)
                        .message()
                        .text())
                .isEqualTo("old");
        assertThat(streams.resolve("orders", null).collectList().block(LIMIT)).isEmpty();
    }

    @Test
    void ofTwinsWithTwoNamesTheOneThatIsNamedGivesUpTheSharedPatterns() {
        addApart(StreamSpec.of("europe", "orders.eu", "invoices.eu"));
        putEach(streams, "orders.eu", "new");
        meet();
        assertFails(streams.publish("orders.eu", new byte[1]), Reason.CONFLICT, "orders on the", "europe on the");

        assertThat(streams.resolve("europe", null).single().block(LIMIT).spec())
                .isEqualTo(StreamSpec.of("europe", "invoices.eu"));

        putEach(streams, "orders.eu", "later");
        putEach(streams, "invoices.eu", "invoice");
        assertThat(read(streams, "orders")).containsExactly("billed", "old", "later");
        assertThat(read(streams, "europe")).containsExactly("new", "invoice");
    }

    @Test
    void aForgottenStreamThatReturnsIsServedAgainOrGivesWayToItsSuccessor() {
        assertFails(streams.forget("typo"), Reason.NO_STREAM, "'typo'");
        forgetOrders();
        second.stopStore();
        second.startStore();
        assertThat(list()).isEmpty();

        first.startStore();
        Streams there = second.connect().streams();
        Await.until(() -> assertThat(there.list().count().block(LIMIT)).isOne());
        assertFails(streams.forget("orders"), Reason.CONFLICT, "is being served");

        first.stopStore();
        forgetOrders();
        streams.add(ORDERS).block(LIMIT);
        putEach(streams, "orders.eu", "new");
        first.startStore();
        assertThat(read(first.connect().streams(), "orders")).containsExactly("new");

        Await.until(() ->
                assertThat(list()).hasSize(2).allMatch(info -> info.trouble().isEmpty()));
        assertThat(read(streams, "orders")).containsExactly("new");
        assertThat(read(streams, "orders-2")).containsExactly("billed", "old");
    }

    @Test
    void twoCopiesOfOneDirectoryAreTwins() throws IOException {
        second.stopStore();
        IoUtil.delete(second.data.toFile(), false);
        try (Stream<Path> files = Files.walk(first.data)) {
            for (Path file : files.toList()) {
                Files.copy(file, second.data.resolve(first.data.relativize(file)));
            }
        }
        second.startStore();

        first.startStore();

        Await.until(() -> assertThat(sites.stores).allMatch(StreamConflictsTest::hasTrouble));
        assertFails(streams.publish("orders.eu", new byte[1]), Reason.CONFLICT, "'store-0'", "'store-1'", "copies");
    }

    /** The other store may not have heard yet that the first has stopped. */
    private void forgetOrders() {
        streams.forget("orders")
                .retryWhen(Retry.fixedDelay(100, Duration.ofMillis(100)))
                .block(LIMIT);
    }

    private void addApart(StreamSpec spec) {
        second.stopStore();
        IoUtil.delete(second.data.toFile(), false);
        second.startStore();
        streams.add(spec).block(LIMIT);
    }

    private void meet() {
        first.startStore();
        assertThat(hasTrouble(first)).as("knows of its twin from the start").isTrue();
        Await.until(() -> assertThat(hasTrouble(second)).isTrue());
    }

    private List<StreamInfo> list() {
        return streams.list().collectList().block(LIMIT);
    }

    private static boolean hasTrouble(Site site) {
        return !site.status().streams().get(0).trouble().isEmpty();
    }

    private static void assertIsOnlyAway(Site site) {
        Streams there = site.connect().streams();
        assertFails(there.add(StreamSpec.of("other", "orders.eu")), Reason.CONFLICT, "'store-0'", "forget orders");
        Streams hasty = site.connect(WeftOptions.defaults().withPublishTimeout(Duration.ofMillis(200)))
                .streams();
        assertFails(hasty.add(ORDERS), Reason.TIMEOUT, "did not answer");
        assertThat(site.status().streams()).isEmpty();
    }
}

package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.numbered;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Plain publishes to a stream's subjects, from a broker that has no store of its own. */
class PlainPublishTest {
    private static final StreamSpec ORDERS = StreamSpec.of("orders", "orders.>");

    @TempDir
    Path directory;

    @Test
    void theyAreStoredOnceAndInOrderThroughARestart() throws IOException {
        try (var sites = new Sites(directory, 1, false)) {
            Weft weft = sites.edge.connect();
            weft.streams().add(ORDERS).block(LIMIT);
            List<String> texts = new ArrayList<>(numbered(0, 3000));
            texts.set(1500, "large".repeat(10_000));
            Messages live = weft.subscribe("orders.*", Subscribe.defaults().limit(texts.size()));
            var heard = live.map(Message::text).collectList().toFuture();
            live.active().block(LIMIT);
            Site keeper = sites.stores.get(0);

            publish(weft, texts.subList(0, 1000));
            keeper.stop();
            Weft newcomer = sites.edge.connect(WeftOptions.defaults());
            var meanwhile = weft.publishAll(
                            "orders.eu",
                            Flux.fromIterable(texts.subList(1000, 2000)).map(Payload::of))
                    .toFuture();
            assertThat(meanwhile).failsWithin(Duration.ofMillis(300));
            keeper.start();
            assertThat(meanwhile).succeedsWithin(LIMIT);
            publish(newcomer, texts.subList(2000, 3000));
            newcomer.close();

            assertThat(read(weft.streams(), "orders")).isEqualTo(texts);
            assertThat(heard).succeedsWithin(LIMIT).isEqualTo(texts);
            assertThat(weft.streams().info("orders").block(LIMIT).gaps()).isZero();
        }
    }

    @Test
    void aGapInCaptureIsStillCountedAfterAPowerCut() throws IOException {
        var disk = new ForgetfulDisk();
        try (var site = new Site(directory.resolve("a"))) {
            site.disk = disk;
            Weft weft = site.start().connect();
            weft.streams()
                    .add(ORDERS.withMaxMessages(1).withRefusalWhenFull(true))
                    .block(LIMIT);
            publish(weft, List.of("fills it"));
            // Too large for a copy, so its publisher does not wait for the stream.
            weft.publish("orders.eu", Payload.of(new byte[(4 << 20) - 8])).block(LIMIT);
            Await.until(
                    () -> assertThat(weft.streams().info("orders").block(LIMIT).gaps())
                            .isOne());
            disk.cutPower(site.data, directory.resolve("b"));
        }
        try (var site = new Site(directory.resolve("b"))) {
            assertThat(site.start()
                            .connect()
                            .streams()
                            .info("orders")
                            .block(LIMIT)
                            .gaps())
                    .isOne();
        }
    }

    @Test
    void aGapInCaptureThatComesFromAFailingDiskIsCountedOnceThatWorksAgain() throws IOException {
        var disk = new ForgetfulDisk();
        try (var site = new Site(directory.resolve("a"))) {
            site.disk = disk;
            Weft weft = site.start().connect();
            weft.streams().add(ORDERS).block(LIMIT);

            disk.fails = true;
            // Too large for a copy, so its publisher does not wait for the stream.
            weft.publish("orders.eu", Payload.of(new byte[(4 << 20) - 8]))
                    .then(weft.flush())
                    .block(LIMIT);
            assertFails(weft.streams().publish("orders.eu", new byte[1]), Reason.STORAGE, "Input/output error");
            Mono.delay(Duration.ofMillis(300)).block();
            disk.fails = false;

            Await.until(() -> assertThat(weft.streams()
                            .info("orders")
                            .onErrorComplete()
                            .map(StreamInfo::gaps)
                            .defaultIfEmpty(0L)
                            .block(LIMIT))
                    .isPositive());
        }
    }

    @Test
    void theyAreStoredOnceThroughAnElection() throws IOException {
        try (var sites = new Sites(directory, 3, true)) {
            Weft weft = sites.edge.connect();
            weft.streams().add(ORDERS.withReplicas(3)).block(LIMIT);
            List<String> texts = numbered(0, 1000);

            var published = weft.publishAll(
                            "orders.eu",
                            Flux.fromIterable(texts)
                                    .delayElements(Duration.ofMillis(1))
                                    .map(Payload::of))
                    .toFuture();
            Await.until(
                    () -> assertThat(weft.streams().info("orders").block(LIMIT).messages())
                            .isPositive());
            sites.leader().stopStore();
            published.join();
            weft.flush().block(LIMIT);

            assertThat(read(weft.streams(), "orders")).isEqualTo(texts);
        }
    }

    @Test
    void pastThePublishTimeoutThePublisherIsTold() throws IOException {
        try (var sites = new Sites(directory, 1, false)) {
            sites.edge.connect().streams().add(ORDERS).block(LIMIT);
            sites.stores.get(0).stop();
            Weft weft = sites.edge.connect(WeftOptions.defaults().withPublishTimeout(Duration.ofMillis(500)));

            Flux<Payload> endless =
                    Flux.interval(Duration.ofMillis(50)).onBackpressureDrop().map(i -> Payload.of("m" + i));

            assertFails(
                    weft.publishAll("orders.eu", endless),
                    Reason.TIMEOUT,
                    "its stream has not confirmed it",
                    "weft stream forget");
            assertFails(weft.flush(), Reason.TIMEOUT, "its stream has not confirmed it");
            assertFails(weft.publish("orders.us", new byte[1]), Reason.TIMEOUT, "its stream has not confirmed it");
            weft.publish("elsewhere", new byte[1]).block(LIMIT);
        }
    }

    @Test
    void aStreamThatIsForgottenHoldsNobody() throws IOException {
        try (var sites = new Sites(directory, 2, false)) {
            sites.stores.get(0).connect().streams().add(ORDERS).block(LIMIT);
            sites.stores.get(0).stop();
            Weft weft = sites.edge.connect();
            var published = weft.publish("orders.eu", new byte[1]).toFuture();

            Await.until(
                    () -> assertThat(weft.streams().forget("orders").toFuture()).succeedsWithin(LIMIT));

            assertThat(published).succeedsWithin(LIMIT);
            weft.publish("orders.eu", new byte[1]).then(weft.flush()).block(LIMIT);
        }
    }

    private static void publish(Weft weft, List<String> texts) {
        weft.publishAll("orders.eu", Flux.fromIterable(texts).map(Payload::of)).block(LIMIT);
    }
}

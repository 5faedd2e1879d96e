package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.DropReason;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Streams with one replica, on the brokers of a mesh. */
class MeshTest {
    private static final StreamSpec ORDERS = StreamSpec.of("orders", "orders.>");

    @TempDir
    Path directory;

    @Test
    void aStreamIsUsedFromAnyBrokerAndIsKnownWhileItIsAway() throws IOException {
        try (var sites = new Sites(directory, 2, false)) {
            Site keeper = sites.stores.get(0);
            keeper.connect().streams().add(ORDERS).block(LIMIT);
            Weft weft = sites.edge.connect(WeftOptions.defaults().withPublishTimeout(Duration.ofSeconds(2)));
            Streams streams = weft.streams();
            putEach(streams, "orders.eu", "durable");
            weft.publish("orders.eu", Payload.of("plain")).block(LIMIT);
            Await.until(() -> assertThat(read(streams, "orders")).containsExactly("durable", "plain"));

            keeper.stop();

            assertThat(streams.list().single().block(LIMIT).trouble()).contains("Start the broker 'store-0'");
            assertFails(streams.publish("orders.eu", new byte[1]), Reason.TIMEOUT, "may or may not");
            assertFails(streams.add(StreamSpec.of("again", "orders.eu")), Reason.CONFLICT, "orders");

            IoUtil.delete(keeper.data.toFile(), false);
            keeper.start();
            Streams other = sites.stores.get(1).connect().streams();
            assertThat(other.list().single().block(LIMIT).trouble()).contains("with its data", "forget orders");
            other.forget("orders").block(LIMIT);
            assertThat(other.add(ORDERS).block(LIMIT).broker()).isEqualTo("store-1");
        }
    }

    @Test
    void whatStoresTellEachOtherIsNotCountedAsUnwanted() throws IOException {
        try (var sites = new Sites(directory, 1, false)) {
            Site keeper = sites.stores.get(0);
            Weft weft = keeper.connect();
            weft.streams().add(ORDERS).block(LIMIT);
            long before = keeper.broker.counters().dropped(DropReason.NO_SUBSCRIBER);

            weft.publish("nobody", Payload.of("x")).then(weft.flush()).block(LIMIT);
            Mono.delay(Duration.ofMillis(1500)).block();

            assertThat(keeper.broker.counters().dropped(DropReason.NO_SUBSCRIBER))
                    .isEqualTo(before + 1);
        }
    }

    @Test
    void aStoreThatHasJustStartedDoesNotDenyAStreamThatItsClientWasUsing() throws IOException {
        try (var sites = new Sites(directory, 2, false)) {
            sites.stores.get(0).connect().streams().add(ORDERS).block(LIMIT);
            Site other = sites.stores.get(1);
            Streams streams = other.connect(WeftOptions.defaults().withPublishTimeout(Duration.ofSeconds(2)))
                    .streams();
            putEach(streams, "orders.eu", "before");

            sites.stores.get(0).stop();
            other.stopStore();
            IoUtil.delete(other.data.toFile(), false);
            other.startStore();

            assertFails(streams.publish("orders.eu", new byte[1]), Reason.TIMEOUT, "may or may not");
            assertFails(other.connect().streams().publish("typo", new byte[1]), Reason.NO_STREAM, "typo");
            streams.add(StreamSpec.of("brief", "brief"))
                    .then(streams.remove("brief"))
                    .block(LIMIT);
            assertFails(streams.info("brief"), Reason.NO_STREAM, "brief");
        }
    }

    @Test
    void servicesThatAddTheSameStreamAtOnceGetOne() throws IOException {
        try (var sites = new Sites(directory, 3, false)) {
            List<Streams> services =
                    sites.stores.stream().map(site -> site.connect().streams()).toList();
            List<String> keepers = Flux.fromIterable(services)
                    .flatMap(streams -> streams.add(ORDERS))
                    .map(StreamInfo::broker)
                    .collectList()
                    .block(LIMIT);

            assertThat(keepers).hasSize(3).containsOnly(keepers.get(0));
            assertThat(sites.stores).flatMap(site -> site.status().streams()).hasSize(1);
        }
    }
}

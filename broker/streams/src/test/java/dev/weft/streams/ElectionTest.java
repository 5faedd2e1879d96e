package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** What the leader has done about twins and consumers holds under the next. */
class ElectionTest {
    private static final StreamSpec ORDERS = StreamSpec.of("orders", "orders.>");

    @TempDir
    Path directory;

    @Test
    void aReplicatedTwinThatGaveWayAndARemovedConsumerStaySo() throws IOException {
        try (var apart = new Site(directory.resolve("apart"));
                var sites = new Sites(directory, 3, true)) {
            Streams alone = apart.start().connect().streams();
            alone.add(ORDERS).block(LIMIT);
            putEach(alone, "orders.eu", "single");
            apart.stop();
            Streams streams = sites.edge.connect().streams();
            streams.add(ORDERS.withReplicas(3)).block(LIMIT);
            putEach(streams, "orders.eu", "replicated");

            apart.change = sites.stores.get(0).change;
            apart.start();
            Await.until(() -> assertThat(List.of(apart, sites.leader()))
                    .allMatch(site -> site.status().streams().stream()
                            .anyMatch(info -> info.trouble().contains("out of touch"))));
            assertFails(streams.read("orders"), Reason.CONFLICT, "storage brokers", "'apart'");
            streams.resolve("orders", "apart").blockLast(LIMIT);

            Flux<Delivery> removed = streams.consume("orders-2", Consume.named("removed"));
            removed.take(1).flatMap(Delivery::ack).blockLast(LIMIT);
            streams.removeConsumer("orders-2", "removed").block(LIMIT);

            sites.leader().stopStore();

            assertFails(removed, Reason.CONFLICT, "was removed");
            assertThat(read(streams, "orders-2")).containsExactly("replicated");
            assertThat(read(streams, "orders")).containsExactly("single");
        }
    }
}

package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.putKibibytes;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Publish;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaUpkeepTest {
    @TempDir
    Path directory;

    private Sites sites;
    private Streams streams;

    @BeforeEach
    void start() throws IOException {
        sites = new Sites(directory, 3, true);
        streams = sites.edge.connect().streams();
    }

    @AfterEach
    void stop() {
        sites.close();
    }

    @Test
    void aStreamGetsThreeReplicasAndOneAgainAndItsKeysStayInOrder() {
        streams.add(StreamSpec.of("orders", "orders.>")).block(LIMIT);
        Payload first = Payload.of("0").withKey("k0").withHeader(Streams.ID, "first");
        streams.publish("orders.new", first).block(LIMIT);
        streams.publish("orders.later", Payload.of(""), Publish.defaults().delay(Duration.ofDays(1)))
                .block(LIMIT);
        var ledger = new KeyLedger(10);
        ledger.join(streams, Consume.named("billing").byKey().backoff(Duration.ofMillis(1), Duration.ofMillis(1)));
        var publishing = ledger.publish(streams, 3_000).toFuture();

        assertThat(streams.edit("orders", spec -> spec.withReplicas(3))
                        .block(LIMIT)
                        .spec()
                        .replicas())
                .isEqualTo(3);
        ledger.awaitDone(500);
        Site leader = sites.leader();
        leader.stopStore();
        ledger.awaitDone(1_500);
        leader.startStore();
        StreamInfo single = streams.edit("orders", spec -> spec.withReplicas(1)).block(LIMIT);
        ledger.awaitDone(3_000);

        assertThat(publishing).succeedsWithin(LIMIT);
        assertThat(ledger.faults).isEmpty();
        assertThat(single).matches(info -> info.spec().replicas() == 1 && info.delayed() == 1);
        assertThat(streams.publish("orders.new", first).block(LIMIT)).isEqualTo(1);
        assertThat(read(streams, "orders")).hasSize(3_001);
        Await.until(() -> assertThat(sites.stores)
                .filteredOn(site -> site.status().bytes() > 0)
                .hasSize(1));
    }

    @Test
    void damageOnTheLeaderIsMendedFromTheOthersAndNoReaderNotices() throws IOException {
        streams.add(StreamSpec.of("orders", "orders.>").withReplicas(3)).block(LIMIT);
        putEach(streams, "orders.eu", "first", "victim");
        putKibibytes(streams, "orders.eu", 1_000);
        Site leader = sites.leader();
        Path damaged = leader.flipBitIn("victim");

        assertThat(read(streams, "orders")).hasSize(1_002).startsWith("first", "victim");
        assertThat(leader.status().damages()).isEqualTo(1);
        Await.until(() -> assertThat(damaged).doesNotExist());
    }
}

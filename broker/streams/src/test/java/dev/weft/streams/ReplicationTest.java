package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.numbered;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.putKibibytes;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.IoUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class ReplicationTest {
    @TempDir
    Path directory;

    private Sites sites;
    private Streams streams;

    @BeforeEach
    void start() throws IOException {
        sites = new Sites(directory, 3, true);
        streams = sites.edge.connect().streams();
        streams.add(StreamSpec.of("orders", "orders.>").withReplicas(3)).block(LIMIT);
    }

    @AfterEach
    void stop() {
        sites.close();
    }

    @Test
    void publishersReadersAndConsumersCarryOnUnderANewLeader() {
        List<String> texts = numbered(0, 5_000);
        Set<String> consumed = ConcurrentHashMap.newKeySet();
        streams.consume("orders", Consume.named("billing").ackWait(Duration.ofSeconds(1)))
                .doOnNext(each -> consumed.add(each.message().text()))
                .flatMap(Delivery::ack)
                .onErrorComplete()
                .subscribe();
        var reading = streams.read("orders")
                .take(texts.size())
                .map(each -> each.message().text())
                .collectList()
                .toFuture();
        var publishing = streams.publishAll(
                        "orders.eu", Flux.fromIterable(texts).map(Payload::of))
                .limitRate(32)
                .count()
                .toFuture();
        Await.until(() -> assertThat(consumed).isNotEmpty());
        Site leader = sites.leader();
        assertThat(publishing).isNotDone();

        leader.stop();

        assertThat(publishing).succeedsWithin(LIMIT).isEqualTo(5_000L);
        assertThat(reading).succeedsWithin(LIMIT).isEqualTo(texts);
        Await.until(() -> assertThat(
                        streams.info("orders").block(LIMIT).consumers().get(0).position())
                .isEqualTo(5_001));
        assertThat(consumed).hasSize(5_000);
        assertThat(read(streams, "orders")).isEqualTo(texts);

        // The last that the old leader told of the stream must not keep its name taken.
        Site follower = sites.followers().stream()
                .filter(site -> !site.equals(leader))
                .findFirst()
                .orElseThrow();
        Streams there = follower.connect().streams();
        there.remove("orders").block(LIMIT);
        Await.until(() -> assertThat(there.list().collectList().block(LIMIT)).isEmpty());
        assertThat(there.add(StreamSpec.of("orders", "orders.*").withReplicas(3))
                        .block(LIMIT)
                        .messages())
                .isZero();
    }

    @Test
    void aReplicaWithAnEmptyDiskCatchesUpAfterTheLogIsTrimmedAndTakesNoDamage() throws IOException {
        streams.add(StreamSpec.of("removed", "removed").withReplicas(3))
                .then(streams.remove("removed"))
                .block(LIMIT);
        putEach(streams, "orders.eu", "purged");
        streams.purge("orders").block(LIMIT);
        putEach(streams, "orders.eu", "victim", "second");
        streams.consume("orders", Consume.named("billing"))
                .take(1)
                .flatMap(Delivery::ack)
                .blockLast(LIMIT);
        putKibibytes(streams, "orders.eu", 6_000);
        Site emptied = sites.followers().get(0);
        Site firstDonor = sites.stores.get((emptied.self + 1) % 3);
        emptied.stop();
        IoUtil.delete(emptied.data.toFile(), false);
        Await.until(() -> assertThat(firstDonor.status().bytes()).isGreaterThan(6_000_000));
        firstDonor.flipBitIn("victim");
        putEach(streams, "orders.eu", "last");

        emptied.start();
        Await.until(() -> assertThat(emptied.status().bytes()).isGreaterThan(6_000_000));
        sites.awaitWhole(emptied);
        sites.elect(emptied);

        assertThat(read(streams, "orders"))
                .hasSize(6_003)
                .startsWith("victim", "second")
                .endsWith("last");
        assertThat(streams.consume("orders", Consume.named("billing"))
                        .blockFirst(LIMIT)
                        .message()
                        .text())
                .isEqualTo("second");
        assertThat(streams.list().collectList().block(LIMIT))
                .singleElement()
                .extracting(StreamInfo::broker)
                .isEqualTo("store-" + emptied.self);
    }

    @Test
    void aMinorityAcknowledgesNothingAndAllCanStopAtOnce() {
        putEach(streams, "orders.eu", "first");
        sites.followers().forEach(Site::stopStore);
        Streams hasty = sites.edge
                .connect(WeftOptions.defaults().withPublishTimeout(Duration.ofSeconds(1)))
                .streams();
        Payload doubtful = Payload.of("doubtful").withHeader(Streams.ID, "1");
        assertFails(hasty.publish("orders.eu", doubtful), Reason.TIMEOUT, "majority");

        sites.stores.forEach(Site::stopStore);
        sites.stores.forEach(Site::startStore);

        assertThat(streams.publish("orders.eu", doubtful).block(LIMIT)).isEqualTo(2);
        assertThat(read(streams, "orders")).containsExactly("first", "doubtful");
    }
}

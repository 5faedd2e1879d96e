package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerSettings;
import dev.weft.client.Subscribe;
import dev.weft.fabric.FabricUrl;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A broker that starts, and brokers that meet after being apart. */
class StartTest {
    private final World world = new World(1);

    @AfterEach
    void close() {
        world.close();
    }

    @Test
    void whatIsPublishedAtOnceWaitsForAPeerThatIsSlowToAnswer() {
        world.startMesh("b");
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        world.brokerProcess("b").pause(Duration.ofSeconds(3));
        world.startBroker(World.settings("a"));

        Source source = Source.flood(0, world.connect("a"), "x").limit(100);
        world.run(Duration.ofSeconds(2));
        assertThat(isReady("a")).isFalse();
        world.runUntil("all have come", () -> reader.received == 100);

        assertThat(isReady("a")).isTrue();
        assertThat(source.failure).isNull();
        assertThat(reader.failure).isNull();
    }

    @Test
    void aSeedThatRestartsWaitsForThoseThatKnowIt() {
        BrokerSettings seed =
                World.settings("a").withListen(List.of(new FabricUrl("local", "a"), new FabricUrl("slow", "a")));
        world.startExactly(seed);
        world.startExactly(World.settings("b")
                .withListen(List.of(new FabricUrl("local", "b")))
                .withPeers(List.of(new FabricUrl("slow", "a"))));
        world.awaitMesh();
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        world.brokerProcess("a").kill();
        world.run(Duration.ofSeconds(10));

        world.startExactly(seed);
        Source.flood(0, world.connect("a"), "x").limit(100);

        world.runUntil("all have come", () -> reader.received == 100);
        assertThat(reader.failure).isNull();
    }

    @Test
    void aPeerThatNeverAnswersDelaysTheStartByFiveSeconds() {
        world.startMesh("b");
        world.brokerProcess("b").pause(Duration.ofHours(1));
        world.startBroker(World.settings("a"));

        assertThat(world.runUntil("it is ready", () -> isReady("a")))
                .isBetween(Duration.ofMillis(4900), Duration.ofMillis(5100));
    }

    @Test
    void aBrokerThatTheMeshRefusesIsNotReadyAndSaysWhy() {
        world.startMesh("a", "b");
        world.startBroker(World.settings("c").withMaxMessage(1000));
        world.run(Duration.ofSeconds(20));
        world.brokerProcess("a").kill();
        world.startBroker(World.settings("a"));
        world.run(Duration.ofSeconds(10));

        assertThat(isReady("c")).isFalse();
        assertThat(world.broker("c").refusal()).contains("Give both the same max-message");
        assertThat(isReady("a")).as("one that the rest of the mesh takes").isTrue();
    }

    @Test
    void theBrokerThatAFullMeshRefusesIsNotReady() {
        world.step = Duration.ofMillis(100);
        // Addresses of this fabric are not passed on, so only the first has more than one peer.
        for (int i = 0; i <= 512; i++) {
            String host = "h" + i;
            world.startExactly(World.settings(host)
                    .withListen(List.of(new FabricUrl("fast", host)))
                    .withPeers(List.of(new FabricUrl("fast", "h0"))));
            if (i == 1) {
                breakHandshakes();
            }
            if (i == 511) {
                world.run(Duration.ofSeconds(2));
                assertThat(world.status("h0").peers()).hasSize(511);
            }
        }
        world.run(Duration.ofSeconds(6));

        assertThat(isReady("h512")).isFalse();
        assertThat(world.broker("h512").refusal()).contains("511 peers at most");
    }

    @Test
    void whenBrokersFirstMeetOnlyWhatHasMissedSomethingGetsAGap() {
        world.network.part("a", "b");
        world.startBroker(World.settings("a"));
        world.startBroker(World.settings("b"));
        World.Process publisher = world.connect("a");
        World.Process subscriber = world.connect("b");
        Source.flood(0, publisher, "orders.old").finishAt(world, 1);
        world.run(Duration.ofMillis(100));
        var readers = new LinkedHashMap<String, Reader>();
        Stream.of("orders.eu", "orders.*", "*.eu", ">", "orders.us", "orders.old", "orders.eu.>", "*.us", "other.>")
                .forEach(pattern -> readers.put(pattern, Reader.tolerant(world, subscriber, pattern)));
        var worker = new Worker(world, subscriber, "orders.*", Subscribe.group("g"), Duration.ZERO);
        Source.flood(1, publisher, "orders.eu").finishAt(world, 1);
        world.run(Duration.ofMillis(100));
        readers.put("later", Reader.tolerant(world, subscriber, "orders.eu"));

        world.network.heal();
        world.awaitMesh();
        world.run(Duration.ofSeconds(1));

        assertThat(readers.keySet())
                .filteredOn(pattern -> readers.get(pattern).gaps > 0)
                .containsExactly("orders.eu", "orders.*", "*.eu", ">");
        assertThat(worker.gaps).isOne();
    }

    private boolean isReady(String host) {
        return world.broker(host).ready().toCompletableFuture().isDone();
    }

    /** They must not count against the limit. */
    private void breakHandshakes() {
        for (int i = 0; i < 10; i++) {
            world.startExactly(World.settings("brief").withPeers(List.of(new FabricUrl("fast", "h0"))));
            world.broker("brief").doWork(world.clock.nanoTime());
            world.brokerProcess("brief").pause(Duration.ofHours(1));
            world.run(Duration.ofMillis(200));
            world.brokerProcess("brief").kill();
        }
    }
}

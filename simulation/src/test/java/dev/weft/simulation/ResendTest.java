package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.BrokerSettings;
import dev.weft.client.ConnectionEvent;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.Link;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** A publisher whose broker or link fails, and one that dies. */
class ResendTest {
    private final World world = new World(1);

    @AfterEach
    void close() {
        world.close();
    }

    @BeforeEach
    void start() {
        world.startMesh("a", "b", "c");
    }

    @ParameterizedTest(name = "{0} bytes, failing over {1}")
    @CsvSource({"64, false", "64, true", "100000, false", "100000, true"})
    void theCrashOfThePublishersBrokerLosesAndRepeatsNothing(int size, boolean failsOver) {
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        List<Worker> workers = Stream.of("b", "c")
                .map(host -> new Worker(world, world.connect(host), "x", Subscribe.group("g"), Duration.ZERO))
                .toList();
        workers.forEach(Worker::hurry);
        Source source = new Source(0, failsOver ? world.roam("a", List.of("c")) : world.connect("a"), "x", () -> size)
                .publishFlux();

        for (int round = 0; round < 3; round++) {
            long before = reader.received;
            world.runUntil(
                    "messages flow through a",
                    () -> reader.received > before + 20
                            && source.client.latestEvent.url().equals("local://a")
                            && world.status("a").clients() == 1);
            world.brokerProcess("a").kill();
            world.run(Duration.ofMillis(50));
            world.startBroker(World.settings("a"));
            world.run(Duration.ofMillis(600));
        }
        source.finish(world);
        world.runUntil("every job is done", () -> Worker.count(workers) >= source.emitted);
        world.step = Duration.ofMillis(50);
        world.run(Duration.ofSeconds(50));

        assertThat(reader.failure).isNull();
        assertThat(reader.breaches).isEmpty();
        assertThat(reader.received).isEqualTo(source.emitted);
        assertThat(new HashSet<>(Worker.jobsOf(workers)).size())
                .isEqualTo(source.emitted)
                .isEqualTo(Worker.count(workers));
        assertThat(workers).allMatch(worker -> worker.gaps == 0);
    }

    @Test
    void jobsThatMembersAtTheCrashedBrokerMayHaveDoneAreAGapAndNoRepeat() {
        var near = new Worker(world, world.connect("a"), "x", Subscribe.group("g"), Duration.ZERO);
        var far = new Worker(world, world.connect("b"), "x", Subscribe.group("g"), Duration.ZERO);
        var reader = Reader.tolerant(world, world.connect("a"), "x");
        Source source = Source.steady(0, world, world.connect("a"), "x");
        world.run(Duration.ofMillis(550));

        world.brokerProcess("a").kill();
        world.startBroker(World.settings("a"));
        world.run(Duration.ofSeconds(2));
        source.finish(world);

        assertThat(Worker.jobsOf(List.of(near, far))).doesNotHaveDuplicates();
        assertThat(far.gaps).isOne();
        assertThat(reader.breaches).isEmpty();
    }

    @Test
    void aFlushWaitsUntilEveryLiveBrokerThatWantsTheMessageHasIt() {
        Reader.active(world, world.connect("b"), "x", 0);
        World.Process publisher = world.connect("a");
        world.brokerProcess("b").pause(Duration.ofSeconds(1));
        world.await(publisher.weft.publish("unwanted", new byte[1]));
        assertThat(world.runUntil("flushed", publisher.weft.flush().toFuture()::isDone))
                .isLessThan(Duration.ofMillis(20));

        world.await(publisher.weft.publish("x", new byte[1]));

        assertThat(world.runUntil("flushed", publisher.weft.flush().toFuture()::isDone))
                .isBetween(Duration.ofMillis(900), Duration.ofMillis(1100));
    }

    @Test
    void whatTheClientHadNoRoomToKeepIsAGapAndFailsTheFlush() {
        Reader reader = Reader.tolerant(world, world.connect("b"), "x");
        Reader other = Reader.tolerant(world, world.connect("b"), "y");
        World.Process publisher = world.connect("a", WeftOptions.defaults().withMemoryBudget(1 << 20));
        world.network.isolate("a");
        world.await(publisher.weft.publish("x", new Source(0, publisher, "x", () -> 64).next()));
        world.await(publisher.weft.publish("unwanted", Flux.range(0, 1000).map(i -> new byte[1000])));

        world.brokerProcess("a").kill();
        world.network.heal();
        world.startBroker(World.settings("a"));

        assertThatThrownBy(() -> world.await(publisher.weft.flush())).hasMessageContaining("no copy");
        world.run(Duration.ofSeconds(10));
        assertThat(reader.gaps).isOne();
        assertThat(other.gaps).isZero();
    }

    @ParameterizedTest(name = "idle {0}")
    @ValueSource(booleans = {false, true})
    void aPublisherOnANetworkThatDiesIsAGapUnlessItWasIdle(boolean idle) {
        List<Reader> fed = Stream.of("a", "b")
                .map(host -> Reader.tolerant(world, world.connect(host), "x"))
                .toList();
        Reader other = Reader.tolerant(world, world.connect("a"), "y");
        World.Process publisher = world.connect("a", Network.SLOW, WeftOptions.defaults());
        Source source = Source.steady(0, world, publisher, "x");
        world.run(Duration.ofMillis(550));
        if (idle) {
            source.limit(source.emitted);
            world.run(Duration.ofMillis(300));
        }

        publisher.kill();
        world.run(Duration.ofSeconds(4));

        assertThat(fed).allMatch(reader -> reader.gaps == (idle ? 0 : 1));
        assertThat(other.gaps).isZero();
    }

    @Test
    void aSubscriptionThatMovesWhileItsPublisherIsSilentIsToldWhenThatNeverReturns() {
        World.Process subscriber = world.roam("b", List.of("c"));
        Reader reader = Reader.tolerant(world, subscriber, "x");
        World.Process publisher = world.connect("a", Network.SLOW, WeftOptions.defaults());
        Source.steady(0, world, publisher, "x");
        world.run(Duration.ofMillis(550));

        publisher.pause(Duration.ofHours(1));
        world.run(Duration.ofSeconds(5));
        world.broker("b").stop();
        world.runUntil("it has moved", () -> subscriber.latestEvent.type() == ConnectionEvent.Type.MOVED);
        assertThat(reader.gaps).isZero();

        world.step = Duration.ofMillis(50);
        world.run(Duration.ofSeconds(45));
        assertThat(reader.gaps).isOne();
    }

    @Test
    void onOneHostAPublishCompletesOnlyOnceTheLinkHasIt() {
        world.startBroker(
                BrokerSettings.named("d").withMaxMessage(World.MAX_MESSAGE).withMaxClients(1));
        World.Process publisher = world.connect("d");
        world.await(publisher.weft.publish("x", new byte[1]));
        SimulatedLink link = world.network.links().stream()
                .filter(each -> each.host.equals("d") && each.capabilities() == Network.LOCAL)
                .findFirst()
                .orElseThrow();
        link.capacity = 2 * Link.MAX_FRAME_LENGTH;
        world.brokerProcess("d").pause(Duration.ofSeconds(1));
        long before = link.bytesSent;
        int[] completed = {0};

        for (int i = 0; i < 100; i++) {
            publisher.weft.publish("x", new byte[1000]).subscribe(null, null, () -> completed[0]++);
        }
        world.run(Duration.ofMillis(500));

        assertThat(completed[0]).isPositive().isLessThanOrEqualTo((int) (link.bytesSent - before) / 1000);
        world.runUntil("all complete", () -> completed[0] == 100);
    }

    @Test
    void aPublisherThatFlushesAndGoesIsNoGapWheneverItDoes() {
        Reader reader = Reader.tolerant(world, world.connect("b"), "x");
        for (int ms = 0; ms < 250; ms += 10) {
            World.Process publisher = world.connect("a", Network.SLOW, WeftOptions.defaults());
            world.await(publisher.weft.publish("x", new Source(ms, publisher, "x", () -> 64).next()));
            world.run(Duration.ofMillis(ms));
            world.await(publisher.weft.flush());
            publisher.kill();
        }
        world.run(Duration.ofSeconds(4));

        assertThat(reader.received).isEqualTo(25);
        assertThat(reader.gaps).isZero();
    }
}

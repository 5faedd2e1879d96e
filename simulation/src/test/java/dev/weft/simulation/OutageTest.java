package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The broker on host b is paused, cut off or dead, while those on a and c go on. */
class OutageTest {
    private final World world = new World(1);

    @AfterEach
    void close() {
        world.close();
    }

    @BeforeEach
    void start() {
        world.step = Duration.ofMillis(10);
        world.startMesh("a", "b", "c");
    }

    @ParameterizedTest
    @CsvSource({"paused, 2", "paused, 30", "cut off, 2", "cut off, 30"})
    void anOutageOfUpToThirtySecondsLosesNothingAndEndsNothing(String kind, int seconds) {
        List<Reader> readers = world.hosts().stream()
                .map(host -> Reader.active(world, world.connect(host), "x", 1e9))
                .toList();
        Source fromA = Source.steady(0, world, world.connect("a"), "x");
        Source fromB = Source.steady(1, world, world.connect("b"), "x");
        world.run(Duration.ofSeconds(1));

        if (kind.equals("paused")) {
            world.brokerProcess("b").pause(Duration.ofSeconds(seconds));
        } else {
            world.network.isolate("b");
        }
        world.run(Duration.ofSeconds(seconds));
        world.network.heal();
        fromA.finish(world);
        fromB.finish(world);
        world.run(Duration.ofSeconds(50));

        assertThat(readers).allSatisfy(reader -> {
            assertThat(reader.failure).isNull();
            assertThat(reader.breaches).isEmpty();
            assertThat(reader.received).isEqualTo(fromA.emitted + fromB.emitted);
        });
    }

    @Test
    void healthyTrafficWaitsTwoSecondsAtMost() {
        Reader.active(world, world.connect("b"), "x", 10);
        Reader healthy = Reader.active(world, world.connect("c"), "x", 1e9);
        World.Process publisher = world.connect("a");
        Source.flood(0, publisher, "x");
        world.runUntil("the slow one holds it", () -> world.status("a").holds() > 0);
        world.run(Duration.ofSeconds(1));

        world.brokerProcess("b").pause(Duration.ofSeconds(30));
        long before = healthy.received;
        var flushed = publisher.weft.flush().toFuture();
        var late = new Reader(world, world.connect("c"), "y", 1e9, false);

        assertThat(world.runUntil(
                        "all goes on", () -> healthy.received > before + 1000 && flushed.isDone() && late.active))
                .isLessThan(Duration.ofSeconds(2));
    }

    @ParameterizedTest(name = "keyed {0}")
    @ValueSource(booleans = {false, true})
    void jobsAndRequestsTurnToOtherHostsAndNoneIsLost(boolean keyed) {
        Subscribe group = keyed ? Subscribe.group("g").byKey() : Subscribe.group("g");
        var workers = new ArrayList<Worker>();
        for (String host : List.of("b", "c")) {
            World.Process client = world.connect(host);
            workers.add(new Worker(world, client, "jobs.*", group, Duration.ZERO));
            world.await(client.weft
                    .serve("who", request -> Mono.just(Payload.of(host)))
                    .active());
        }
        World.Process publisher = world.connect("a");
        world.brokerProcess("b").pause(Duration.ofSeconds(9));
        var early = Flux.range(0, 20)
                .flatMap(i -> publisher.weft.request("who", Payload.of("")))
                .count()
                .toFuture();
        world.run(Duration.ofSeconds(2));

        for (int i = 0; i < 16; i++) {
            Source.flood(i, publisher, "jobs." + i).limit(5);
        }
        var answers = Flux.range(0, 20)
                .flatMap(i -> publisher.weft.request("who", Payload.of("")))
                .map(Message::text)
                .distinct()
                .collectList()
                .toFuture();
        world.run(Duration.ofSeconds(5));

        assertThat(workers.get(1).jobs).hasSize(80);
        assertThat(answers).isCompletedWithValue(List.of("c"));
        world.run(Duration.ofSeconds(3));
        assertThat(early).isCompletedWithValue(20L);
    }

    @Test
    void aSubscriptionMadeDuringAPauseMissesNothingOfThePausedHost() {
        World.Process publisher = world.connect("b");
        world.brokerProcess("b").pause(Duration.ofSeconds(10));
        Reader reader = Reader.active(world, world.connect("a"), "x", 1e9);

        Source.flood(0, publisher, "x").finishAt(world, 50);
        world.run(Duration.ofSeconds(1));

        assertThat(reader.received).isEqualTo(50);
        assertThat(reader.failure).isNull();
    }

    @Test
    void aSubscriptionMadeWhileCutOffGetsAGapOnlyIfItMissedSomething() {
        World.Process subscriber = world.connect("a");
        world.network.isolate("b");
        Reader missed = Reader.tolerant(world, subscriber, "x");
        Reader whole = Reader.tolerant(world, subscriber, "y");
        Source.flood(0, world.connect("b"), "x").finishAt(world, 1);

        world.network.heal();
        world.awaitMesh();
        world.run(Duration.ofSeconds(1));

        assertThat(missed.gaps).isOne();
        assertThat(whole.gaps).isZero();
    }

    @Test
    void anOverflowIsAGapOnlyWhereMessagesWereDropped() {
        World.Process subscriber = world.connect("b");
        World.Process publisher = world.connect("a");
        Reader flooded = Reader.tolerant(world, subscriber, "x");
        Reader quiet = Reader.tolerant(world, subscriber, "y");
        Reader healthy = Reader.tolerant(world, world.connect("c"), "x");
        Reader fedFromThere = Reader.tolerant(world, publisher, "z");
        Source.flood(0, publisher, "y").finishAt(world, 1);
        Source.flood(1, subscriber, "z").finishAt(world, 1);
        world.run(Duration.ofSeconds(1));

        world.brokerProcess("b").pause(Duration.ofSeconds(20));
        new Source(2, publisher, "x", () -> 8000).publishFlux().finishAt(world, 1000);
        world.run(Duration.ofSeconds(70));

        assertThat(flooded.gaps).isOne();
        assertThat(healthy.received).isEqualTo(1000);
        assertThat(List.of(quiet, healthy, fedFromThere)).allMatch(reader -> reader.gaps == 0);
    }

    @Test
    void aDeadHostIsAGapOnlyForWhatItsPublishersHaveFed() {
        World.Process subscriber = world.connect("a");
        Reader fed = Reader.tolerant(world, subscriber, "x");
        Reader local = Reader.tolerant(world, subscriber, "y");
        World.Process publisher = world.connect("b");
        Source.steady(0, world, publisher, "x");
        Source.steady(1, world, world.connect("a"), "y");
        world.run(Duration.ofSeconds(1));

        world.brokerProcess("b").kill();
        publisher.kill();
        world.run(Duration.ofSeconds(60));

        assertThat(fed.gaps).isOne();
        assertThat(local.gaps).isZero();
    }

    @Test
    void aPauseOfOneBrokerDoesNotMakeADeadOneSeemToHaveLivedOn() {
        Reader reader = Reader.tolerant(world, world.connect("b"), "x");
        world.brokerProcess("a").kill();
        world.run(Duration.ofSeconds(5));

        world.brokerProcess("c").pause(Duration.ofSeconds(3));
        world.run(Duration.ofSeconds(45));

        assertThat(reader.gaps).isZero();
    }

    @Test
    void aBrokerThatDiesWithWhatItKeptForAnotherIsAGapThere() {
        Reader reader = Reader.tolerant(world, world.connect("b"), "x");
        Reader bystander = Reader.tolerant(world, world.connect("c"), "x");
        world.network.isolate("b");
        World.Process publisher = world.connect("a");
        Source.flood(0, publisher, "x").finishAt(world, 1);
        publisher.kill();
        world.run(Duration.ofSeconds(1));

        world.brokerProcess("a").kill();
        world.network.heal();
        world.run(Duration.ofSeconds(45));

        assertThat(reader.gaps).isOne();
        assertThat(bystander.received).isOne();
        assertThat(bystander.gaps).isZero();
    }

    @Test
    void aClientOnANetworkOutlastsThePauseOfItsOnlyBroker() {
        World.Process remote = world.connect("b", Network.SLOW, WeftOptions.defaults());
        Reader reader = Reader.active(world, remote, "x", 1e9);
        Source source = Source.steady(0, world, world.connect("a"), "x");

        world.brokerProcess("b").pause(Duration.ofSeconds(30));
        world.run(Duration.ofSeconds(31));
        source.finish(world);
        world.run(Duration.ofSeconds(1));

        assertThat(reader.received).isEqualTo(source.emitted);
        assertThat(remote.events).hasSize(1);
    }

    @Test
    void aPublisherThatReconnectsDuringAPauseCostsThePausedBrokerNothing() {
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        Source source = Source.steady(0, world, world.connect("a"), "x");
        world.brokerProcess("b").pause(Duration.ofSeconds(15));
        world.run(Duration.ofSeconds(10));

        world.network.cut(link -> link.host.equals("a") && link.capabilities() == Network.LOCAL);
        world.run(Duration.ofSeconds(10));
        source.finish(world);
        world.run(Duration.ofSeconds(1));

        assertThat(reader.failure).isNull();
        assertThat(reader.received).isEqualTo(source.emitted);
    }

    @ParameterizedTest(name = "with something for it: {0}")
    @ValueSource(booleans = {false, true})
    void aBrokerThatStopsDuringAnothersPauseCostsThatNothing(boolean hasPublished) {
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        world.brokerProcess("b").pause(Duration.ofSeconds(8));
        world.run(Duration.ofSeconds(2));
        if (hasPublished) {
            Source.flood(0, world.connect("a"), "x").finishAt(world, 10);
        }

        world.broker("a").stop();
        world.run(Duration.ofSeconds(60));

        assertThat(reader.failure).isNull();
        assertThat(reader.received).isEqualTo(hasPublished ? 10 : 0);
    }

    @Test
    void theSuccessorOfABrokerThatDiedAloneTellsOfWhatItKept() {
        Reader reader = Reader.tolerant(world, world.connect("b"), "x");
        world.network.isolate("a");
        World.Process publisher = world.connect("a");
        var debtor = new AtomicLong(-1);
        world.broker("a").onDebt(debtor::set);
        world.run(Duration.ofMillis(100));
        assertThat(debtor).hasValue(0);
        Source.flood(0, publisher, "x").finishAt(world, 1);
        publisher.kill();
        world.run(Duration.ofMillis(100));
        world.brokerProcess("a").kill();

        world.startBroker(World.settings("a"));
        world.broker("a").onPredecessor(debtor.get(), Duration.ZERO);
        world.network.heal();
        world.run(Duration.ofSeconds(5));

        assertThat(reader.gaps).isOne();
    }
}

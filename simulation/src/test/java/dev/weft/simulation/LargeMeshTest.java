package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Meshes that are large enough for idle sessions to be dormant. The seed decides which brokers watch each other. */
class LargeMeshTest {
    private static final int SIZE = 14;
    private static final Duration UNTIL_DORMANT = Duration.ofSeconds(4);

    static LongStream seeds() {
        return World.seeds(12);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aBrokerThatDiesWhileCutOffFromOnePeerCausesAGapThereAlone(long seed) {
        try (World world = start(seed, SIZE)) {
            Reader cutOff = Reader.tolerant(world, world.connect("h2"), "news");
            Reader elsewhere = Reader.tolerant(world, world.connect("h3"), "other");
            World.Process publisher = world.connect("h1");
            world.run(UNTIL_DORMANT);

            world.network.blackHole(Set.of("h1"), Set.of("h2"));
            Source.flood(0, publisher, "news").finishAt(world, 1);
            world.network.blackHole(Set.of("h1"), Set.copyOf(world.hosts()));
            world.brokerProcess("h1").kill();
            publisher.kill();
            world.run(Duration.ofSeconds(45));

            assertThat(cutOff.received).isZero();
            assertThat(cutOff.gaps).isPositive();
            assertThat(elsewhere.gaps).isZero();
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void soDoesOneOnTheOtherSideOfASplit(long seed) {
        try (World world = start(seed, SIZE)) {
            Reader cutOff = Reader.tolerant(world, world.connect("h12"), "news");
            World.Process publisher = world.connect("h1");
            world.run(UNTIL_DORMANT);

            List<String> hosts = names(SIZE);
            int split = 3 + world.random.nextInt(9);
            world.network.blackHole(Set.copyOf(hosts.subList(0, split)), Set.copyOf(hosts.subList(split, SIZE)));
            Source.flood(0, publisher, "news").finishAt(world, 1);
            world.brokerProcess("h1").kill();
            publisher.kill();
            world.network.heal();
            world.run(Duration.ofSeconds(45));

            assertThat(cutOff.received).isZero();
            assertThat(cutOff.gaps).isPositive();
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void allNoticeAHostThatVanishesAndNobodyGetsAGap(long seed) {
        try (World world = start(seed, SIZE)) {
            List<Reader> readers = names(SIZE).stream()
                    .skip(1)
                    .map(host -> Reader.tolerant(world, world.connect(host), "news"))
                    .toList();
            world.run(UNTIL_DORMANT.plusMillis(world.random.nextInt(300)));

            world.network.blackHole(Set.of("h0"), Set.copyOf(world.hosts()));
            world.brokerProcess("h0").kill();
            world.run(Duration.ofSeconds(3));
            assertThat(world.hosts())
                    .allMatch(host -> world.status(host).peers().size() == SIZE - 2);

            world.run(Duration.ofSeconds(45));
            assertThat(readers).allMatch(reader -> reader.gaps == 0);
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void norDoesAnybodyWhenItVanishesAroundAnAlarm(long seed) {
        try (World world = start(seed, SIZE)) {
            List<Reader> readers = names(SIZE).stream()
                    .skip(2)
                    .map(host -> Reader.tolerant(world, world.connect(host), "news"))
                    .toList();
            world.run(UNTIL_DORMANT);
            for (String host : List.of("h0", "h1")) {
                world.network.blackHole(Set.of(host), Set.copyOf(world.hosts()));
                world.brokerProcess(host).kill();
                world.run(Duration.ofMillis(300 + seed % 12 * 50));
            }
            world.run(Duration.ofSeconds(45));

            assertThat(readers).allMatch(reader -> reader.gaps == 0);
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aBrokerThatIsCutOffJustBeforeItsOwnAlarmLosesNothingSilently(long seed) {
        try (World world = start(seed, SIZE)) {
            Reader cutOff = Reader.tolerant(world, world.connect("h2"), "news");
            World.Process publisher = world.start("far", WeftOptions.defaults().withUrls("slow://h1,slow://h3"));
            world.run(UNTIL_DORMANT);

            world.network.blackHole(Set.of("h1"), Set.of("h2"));
            Source source = Source.flood(0, publisher, "news").limit(1);
            world.after(
                    Duration.ofMillis(400 + seed % 12 * 30),
                    () -> world.network.blackHole(Set.of("h1"), Set.copyOf(world.hosts())));
            source.finishAt(world, 1);
            world.brokerProcess("h1").kill();
            world.run(Duration.ofSeconds(45));

            assertThat(cutOff.received + cutOff.gaps).isPositive();
        }
    }

    @Test
    void aNewSubscriptionDoesNotWaitForASlowNewcomerAndMissesNothingFromItsFirstClient() {
        try (World world = start(1, SIZE)) {
            World.Process subscriber = world.connect("h13");
            world.startWithSeed("newcomer", "h0");
            world.awaitMesh();
            world.run(UNTIL_DORMANT);

            world.network.delay("h13", "newcomer", Duration.ofMillis(700));
            Duration before = world.elapsed();
            Reader reader = Reader.tolerant(world, subscriber, "news");
            assertThat(world.elapsed().minus(before)).isLessThan(Duration.ofMillis(300));

            Source.flood(0, world.connect("newcomer"), "news").finishAt(world, 5);
            world.runUntil("all have come", () -> reader.received == 5 || reader.gaps > 0);
            assertThat(reader.gaps).isZero();
        }
    }

    @Test
    void aNewSubscriptionWaitsOnlyForTheSlowBrokersThatSendToItsSubjects() {
        try (World world = start(1, SIZE)) {
            World.Process publisher = world.connect("h1");
            World.Process concerned = world.connect("h13");
            World.Process other = world.connect("h13");
            Source source = Source.steady(0, world, publisher, "orders.new");
            world.run(UNTIL_DORMANT);
            world.network.delay("h13", "h1", Duration.ofMillis(700));

            Duration before = world.elapsed();
            Messages orders = concerned.weft.subscribe("orders.*");
            var received = new AtomicLong();
            orders.subscribe(message -> received.incrementAndGet());
            var active = orders.active().toFuture();
            Reader news = Reader.tolerant(world, other, "news");

            assertThat(world.elapsed().minus(before)).isLessThan(Duration.ofMillis(600));
            assertThat(active).isNotDone();
            world.runUntil("that is active too", active::isDone);
            long earlier = source.emitted;
            world.run(Duration.ofSeconds(1));
            source.finish(world);
            world.run(Duration.ofSeconds(2));
            assertThat(received.get())
                    .isGreaterThanOrEqualTo(source.emitted - earlier)
                    .isPositive();
            assertThat(news.gaps).isZero();
        }
    }

    @Test
    void ifASlowBrokerBeginsToSendToThemJustThenItGetsAGap() {
        try (World world = start(1, SIZE)) {
            World.Process publisher = world.connect("h1");
            World.Process subscriber = world.connect("h13");
            world.run(UNTIL_DORMANT);
            world.network.delay("h13", "h1", Duration.ofMillis(700));

            Reader reader = Reader.tolerant(world, subscriber, "news");
            Source.flood(0, publisher, "news").finishAt(world, 1);
            world.run(Duration.ofSeconds(5));

            assertThat(reader.received).isZero();
            assertThat(reader.gaps).isOne();
        }
    }

    @Test
    void trafficBetweenTwoBrokersLeavesTheOthersAlone() {
        try (World world = start(1, 70)) {
            World.Process subscriber = world.connect("h2");
            Reader reader = Reader.tolerant(world, subscriber, "jobs.*");
            var worker = Worker.start(world, subscriber, "jobs.*", Subscribe.group("g"), Duration.ZERO);
            World.Process publisher = world.connect("h69");
            world.run(UNTIL_DORMANT);
            Source source = Source.steady(0, world, publisher, "jobs.new");
            world.run(UNTIL_DORMANT);

            List<SimulatedLink> others = world.network.links().stream()
                    .filter(link -> link.capabilities() != Network.LOCAL
                            && Set.of("h2", "h69").contains(link.host))
                    .toList();
            List<Long> before = others.stream().map(link -> link.bytesSent).toList();
            world.run(Duration.ofSeconds(3));

            assertThat(IntStream.range(0, others.size())
                            .filter(i -> others.get(i).bytesSent > before.get(i))
                            .mapToObj(i -> others.get(i).remote())
                            .distinct())
                    .as("the peers that the two send anything to, which are those that watch them or are watched")
                    .hasSizeBetween(2, 20);
            source.finish(world);
            world.runUntil("all is done", () -> Worker.count(List.of(worker)) == source.emitted);
            assertThat(reader.received).isEqualTo(source.emitted);
            assertThat(world.await(publisher.weft.peers())).hasSize(69);
        }
    }

    static LongStream oneSeed() {
        return World.seeds(1);
    }

    /** {@code -Dbrokers=500} gives the size. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("oneSeed")
    void aRollingRestartLosesNothingAndFaultsLoseNothingSilently(long seed) {
        int size = Integer.getInteger("brokers", 20);
        try (World world = start(seed, size)) {
            List<String> hosts = names(size);
            var traffic = new Traffic(world, List.of("h0", "h1", hosts.get(size / 2), hosts.get(size - 1)));
            traffic.allMove = true;
            traffic.start();

            for (int i = 0; i < size; i++) {
                String host = hosts.get(i);
                world.broker(host).stop();
                world.runUntil("it has stopped", () -> world.brokerProcess(host) == null);
                world.startWithSeed(host, hosts.get((i + 1) % size));
                var ready = world.broker(host).ready().toCompletableFuture();
                world.runUntil("it is ready", ready::isDone);
                assertThat(world.status(host).peers()).hasSize(size - 1);
            }
            world.run(UNTIL_DORMANT);
            assertThat(traffic.readers).allMatch(reader -> reader.gaps == 0 && reader.breaches.isEmpty());
            assertThat(traffic.workers).allMatch(worker -> worker.gaps == 0);

            var faults = new Faults(world, traffic, host -> world.startWithSeed(host, world.pick(world.hosts())));
            for (int round = 0; round < 3; round++) {
                faults.inject(2);
                world.run(UNTIL_DORMANT);
            }
            PromiseTest.finish(world, traffic, faults);
        }
    }

    private static World start(long seed, int size) {
        var world = new World(seed);
        world.step = Duration.ofMillis(50);
        world.growTo(names(size));
        return world;
    }

    private static List<String> names(int size) {
        return IntStream.range(0, size).mapToObj(i -> "h" + i).toList();
    }
}

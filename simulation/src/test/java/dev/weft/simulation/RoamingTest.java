package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that outlive their brokers, with every kind of traffic on five brokers. */
class RoamingTest {
    private static final List<String> HOSTS = List.of("a", "b", "c", "d", "e");

    private final List<World.Process> clients = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();
    private final List<Worker> workers = new ArrayList<>();
    private final List<Worker> keyed = new ArrayList<>();
    private World world;
    private Calls calls;

    static LongStream seeds() {
        return World.seeds(12);
    }

    @Test
    void aDrainDoesNotWaitForASubscriberThatIsStillWaitingForActive() {
        try (var small = new World(1)) {
            small.startMesh("a", "b");
            World.Process client = small.connect("a");
            small.brokerProcess("b").pause(Duration.ofSeconds(1));
            Messages messages = client.weft.subscribe("news");
            var outcome = messages.active().thenMany(messages).then().toFuture();
            small.run(Duration.ofMillis(100));

            small.await(client.weft.drain());

            assertThat(outcome).isCompletedExceptionally();
        }
    }

    @Test
    void aClientWhoseFirstTryToLeaveFailsStillMoves() {
        try (var small = new World(1)) {
            small.startMesh("a", "b");
            World.Process client = small.start("c", WeftOptions.defaults().withUrls("slow://a,slow://b"));
            var reader = new Reader(small, client, "news", 10_000, true);
            small.runUntil("it is active", () -> reader.active);

            small.network.part("b", "c");
            small.broker("a").stop();
            small.run(Duration.ofMillis(20));
            small.network.heal();
            small.runUntil("it is at b", () -> client.latestEvent.url().equals("slow://b"));

            assertThat(client.latestEvent.type()).isEqualTo(ConnectionEvent.Type.MOVED);
            assertThat(reader.gaps).isZero();
        }
    }

    @Test
    void aPublisherThatWasCutOffFromABrokerThatStoppedInGoodOrderLosesNothing() {
        try (var small = new World(1)) {
            small.startMesh("a", "b");
            var reader = new Reader(small, small.connect("b"), "news", 10_000, true);
            small.runUntil("it is active", () -> reader.active);
            World.Process client = small.start("c", WeftOptions.defaults().withUrls("slow://a,slow://b"));

            Source source = new Source(1, client, "news", () -> 64).publishSingly(small);
            small.runUntil("messages flow", () -> reader.received > 10);

            small.network.isolate("c");
            small.broker("a").stop();
            small.runUntil("the broker has stopped", () -> !small.hosts().contains("a"));
            small.network.heal();
            long before = reader.received;
            small.runUntil("messages flow again", () -> reader.received > before + 10);

            source.limit(source.emitted);
            small.run(Duration.ofMillis(200));
            assertThat(reader.received).isEqualTo(source.emitted);
            assertThat(reader.gaps).isZero();
            assertThat(reader.breaches).isEmpty();
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aShortSplitOfTheBrokersWhileAPublisherMovesCostsOthersNothing(long seed) {
        try (var small = new World(seed)) {
            small.startMesh("a", "b");
            var reader = new Reader(small, small.connect("a"), "news", 10_000, true);
            small.runUntil("it is active", () -> reader.active);
            small.network.part("a", "c");
            World.Process client = small.start("c", WeftOptions.defaults().withUrls("slow://a,slow://b"));
            Source source = new Source(1, client, "news", () -> 64).publishSingly(small);
            small.runUntil("messages flow", () -> reader.received > 10);

            small.network.heal();
            int links = small.network.links().size();
            small.runUntil("it dials a", () -> small.network.links().size() > links);
            small.run(Duration.ofNanos(small.random.nextInt(25_000_000)));
            small.network.part("a", "b");
            small.network.cut(between("a", "b"));
            source.limit(source.emitted + 5);
            small.run(Duration.ofSeconds(3));
            small.network.heal();
            small.runUntil("it is at a", () -> client.latestEvent.url().equals("slow://a"));
            small.run(Duration.ofSeconds(1));

            assertThat(reader.gaps).isZero();
            assertThat(reader.received).isEqualTo(source.emitted);
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {74, 264})
    void aThirdBrokerMayStopInTheCycleOfACut(long seed) {
        restartingEachBrokerInGoodOrderLosesNothingAndFailsNoRequest(seed);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void restartingEachBrokerInGoodOrderLosesNothingAndFailsNoRequest(long seed) {
        try (World started = start(seed)) {
            for (String host : HOSTS) {
                started.broker(host).stop();
                world.runUntil("the broker has stopped", () -> !world.hosts().contains(host));
                world.run(Duration.ofMillis(world.random.nextInt(300)));
                world.startBroker(World.settings(host));
                world.awaitMesh();
                world.network.cut(link -> link.capabilities() == Network.FAST && world.random.nextInt(12) == 0);
                world.run(Duration.ofMillis(world.random.nextInt(1200)));
            }
            finish();

            clients.forEach(client -> assertThat(client.events.stream().skip(1))
                    .hasSizeGreaterThan(1)
                    .allMatch(event -> event.type() == ConnectionEvent.Type.MOVED));
            assertThat(readers).allMatch(reader -> reader.gaps == 0);
            assertThat(calls.failures).isEmpty();
            int published = sources.stream().mapToInt(source -> source.emitted).sum();
            world.runUntil(
                    "every job is done", () -> Worker.count(workers) >= published && Worker.count(keyed) >= published);
            assertNoJobIsRepeated();
            for (Source source : sources) {
                assertThat(keyed)
                        .filteredOn(worker -> !numbers(worker, source).isEmpty())
                        .singleElement()
                        .satisfies(worker ->
                                assertThat(numbers(worker, source)).isSorted().hasSize(source.emitted));
            }
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void crashesAndBreaksLoseNothingSilentlyAndEverythingComesBack(long seed) {
        try (World started = start(seed)) {
            for (int round = 0; round < 4; round++) {
                String host = world.pick(HOSTS);

                switch (round == 0 ? 0 : world.random.nextInt(4)) {
                    case 0 -> {
                        started.brokerProcess(host).kill();
                        world.run(Duration.ofMillis(world.random.nextInt(2500)));
                        world.startBroker(World.settings(host));
                    }
                    case 1 -> {
                        world.network.isolate(host);
                        world.run(Duration.ofMillis(world.random.nextInt(3000)));
                        world.network.heal();
                    }
                    case 2 ->
                        world.network.cut(link -> link.capabilities() == Network.LOCAL && world.random.nextInt(4) == 0);
                    default -> world.pick(clients).pause(Duration.ofMillis(world.random.nextInt(3000)));
                }
                world.run(Duration.ofMillis(world.random.nextInt(1500)));
            }
            world.run(Duration.ofSeconds(3));
            finish();

            assertThat(readers)
                    .as("those that have lost a broker")
                    .allMatch(reader -> reader.gaps > 0
                            || reader.client.events.stream()
                                    .noneMatch(event -> event.type() == ConnectionEvent.Type.DISCONNECTED));
            assertNoJobIsRepeated();
        }
    }

    private World start(long seed) {
        world = new World(seed);
        calls = new Calls(world);
        world.startMesh(HOSTS.toArray(String[]::new));
        for (String host : HOSTS) {
            var others = new ArrayList<>(HOSTS);
            Collections.shuffle(others, world.random);
            clients.add(world.roam(host, others.subList(0, 3)));
            clients.add(world.roam(host, others));
        }
        for (int i = 0; i < 3; i++) {
            var reader = new Reader(
                    world, world.pick(clients), i == 0 ? "s.*" : "s." + i, world.pick(List.of(100.0, 1e9)), true);
            world.runUntil("active", () -> reader.active);
            readers.add(reader);
            workers.add(
                    new Worker(world, world.pick(clients), "s.*", Subscribe.group("g"), Duration.ofMillis(i * i * 4)));
            keyed.add(new Worker(
                    world, world.pick(clients), "s.*", Subscribe.group("k").byKey(), Duration.ofMillis(i * 2)));
            calls.serveOn(world.pick(clients));
        }
        for (int i = 0; i < 4; i++) {
            var source =
                    new Source(i, world.pick(clients), "s." + i, () -> world.random.nextInt(100) == 0 ? 40_000 : 64);
            sources.add(source);
            readers.stream()
                    .filter(reader -> Reader.matches(reader.pattern, source.subject))
                    .forEach(reader -> reader.expect(source));
            source.publishSingly(world);
            calls.requestFrom(world.pick(clients));
        }
        calls.awaitStreams();
        return world;
    }

    /** Checks that all works again, with every client at home, and that what was promised has come. */
    private static Predicate<SimulatedLink> between(String one, String other) {
        return link ->
                List.of(one, other).containsAll(List.of(link.host, link.remote())) && !link.host.equals(link.remote());
    }

    private void finish() {
        world.awaitMesh();
        readers.forEach(reader -> reader.messagesPerSecond = 1e9);
        world.runUntil(
                "every client is at home",
                () -> clients.stream()
                        .allMatch(client -> client.latestEvent.type() != ConnectionEvent.Type.DISCONNECTED
                                && client.latestEvent.url().startsWith("local")));
        calls.awaitStreams();
        int answered = calls.answered;
        int done = Worker.count(workers);
        world.runUntil(
                "requests and jobs are done",
                () -> calls.answered > answered + 10 && Worker.count(workers) > done + 10);
        calls.stop();
        sources.forEach(source -> source.limit(source.emitted + 5));
        world.runUntil("the sources have finished", () -> sources.stream().allMatch(source -> source.finished));
        world.runUntil(
                "every reader has what it is owed",
                () -> readers.stream().allMatch(reader -> sources.stream().allMatch(reader::hasAllOf)));

        assertThat(calls.breaches).isEmpty();
        assertThat(sources).allMatch(source -> source.failure == null);
        for (Reader reader : readers) {
            assertThat(reader.breaches).isEmpty();
            assertThat(reader.failure).isNull();
        }
    }

    private void assertNoJobIsRepeated() {
        for (List<Worker> group : List.of(workers, keyed)) {
            assertThat(new HashSet<>(Worker.jobsOf(group)).size()).isEqualTo(Worker.count(group));
        }
    }

    private static List<Integer> numbers(Worker worker, Source source) {
        return worker.jobs.stream()
                .map(Message::payload)
                .filter(job -> Source.idOf(job) == source.id)
                .map(Source::numberOf)
                .toList();
    }
}

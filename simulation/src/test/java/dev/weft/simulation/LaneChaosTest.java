package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerCounters;
import dev.weft.broker.BrokerSettings;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Busy routes on one host, whose lanes are opened and closed by random events. It takes seeds as {@link ChaosTest} does. */
class LaneChaosTest {
    private static final List<String> SUBJECTS = List.of("a.x", "a.y", "b.x");
    private static final List<String> PATTERNS = List.of("a.x", "a.y", "b.x", "a.*", "*.x");

    private final List<World.Process> clients = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();
    private World world;

    static LongStream seeds() {
        return World.seeds(12);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void promotionsAndDemotionsLoseNothingAndKeepOrder(long seed) {
        try (World started = start(seed)) {
            BrokerCounters counters = started.broker("a").counters();
            for (int round = 0; round < 16; round++) {
                disturb();
                started.run(Duration.ofMillis(world.random.nextInt(900)));
            }
            finish();

            assertThat(counters.laneMessages()).isGreaterThan(100);
            clients.forEach(World.Process::kill);
            started.brokerProcess("b").kill();
            started.runUntil(
                    "all memory is given back",
                    () -> started.status("a").memoryUsedBytes() == 0
                            && started.network.commonsOn("a").regions.isEmpty());
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void eachRequestIsCarriedOutOnceAndAnswered(long seed) {
        try (World started = start(seed)) {
            var calls = new Calls(started, true);
            calls.serveOn(clients.get(0));
            calls.requestFrom(clients.get(1));
            calls.requestFrom(world.pick(clients));
            started.runUntil(
                    "there are lanes for calls",
                    () -> started.broker("a").counters().lanes() >= 5);
            for (int round = 0; round < 8; round++) {
                World.Process client = world.pick(clients);
                switch (world.random.nextInt(4)) {
                    case 0 ->
                        world.after(
                                Duration.ofMillis(100),
                                client.weft.subscribe("echo").subscribe()::dispose);
                    case 1 -> pause(world.brokerProcess("a"));
                    case 2 -> pause(client);
                    default -> {
                        if (round > 5) {
                            calls.serveOn(client);
                        }
                    }
                }
                started.run(Duration.ofMillis(world.random.nextInt(1200)));
            }
            calls.stop();
            finish();

            assertThat(calls.breaches).isEmpty();
            assertThat(calls.failures).isEmpty();
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aRestartInGoodOrderLosesNothingThatWasInALane(long seed) {
        try (World started = start(seed)) {
            if (seed % 2 == 1) {
                PATTERNS.forEach(pattern -> addReader(started.connect("b"), pattern));
            }
            for (int round = 0; round < 2; round++) {
                started.runUntil(
                        "a lane is open", () -> started.broker("a").counters().lanes() > 0);
                pause(world.pick(clients));
                started.run(Duration.ofMillis(world.random.nextInt(300)));
                started.broker("a").stop();
                started.runUntil(
                        "the broker has stopped", () -> !started.hosts().contains("a"));
                started.startBroker(settings());
                started.run(Duration.ofSeconds(2));
            }
            finish();
        }
    }

    private static BrokerSettings settings() {
        return World.settings("a").withMemoryBudget(32L * World.BUDGET);
    }

    private World start(long seed) {
        world = new World(seed);
        world.startBroker(settings());
        world.startBroker(World.settings("b").withMemoryBudget(32L * World.BUDGET));
        world.awaitMesh();
        for (int i = 0; i < 4; i++) {
            addClient();
        }
        SUBJECTS.forEach(subject -> {
            addReader(world.pick(clients), subject);
            addSource(subject);
        });
        return world;
    }

    private void disturb() {
        switch (world.random.nextInt(8)) {
            case 0 -> addReader(world.pick(clients), world.pick(PATTERNS));
            case 1 -> addSource(world.pick(SUBJECTS));
            case 2 -> world.pick(readers).dispose();
            case 3 -> pause(world.pick(clients));
            case 4 -> pause(world.brokerProcess("a"));
            case 5 -> {
                World.Process visitor = world.connect("b");
                addReader(visitor, world.pick(PATTERNS));
                world.after(Duration.ofMillis(world.random.nextInt(4000)), visitor::kill);
            }
            case 6 -> {
                Reader reader = world.pick(readers);
                reader.messagesPerSecond = world.pick(List.of(0.0, 500.0));
                world.after(Duration.ofMillis(world.random.nextInt(1500)), () -> reader.messagesPerSecond = 20_000);
            }
            default -> {
                clients.remove(world.random.nextInt(clients.size())).kill();
                addReader(addClient(), world.pick(PATTERNS));
                addSource(world.pick(SUBJECTS));
            }
        }
    }

    private void pause(World.Process process) {
        process.pause(Duration.ofMillis(world.random.nextInt(800)));
    }

    private World.Process addClient() {
        WeftOptions options =
                WeftOptions.defaults().withMemoryBudget(8L * World.BUDGET).withUrls("local://a,slow://b");
        clients.add(world.start("a", options.withInlineHandlers(world.random.nextBoolean())));
        return clients.get(clients.size() - 1);
    }

    /** Its demand is never much more than what comes, so that it can be made to lag. */
    private void addReader(World.Process client, String pattern) {
        var reader = new Reader(world, client, pattern, 20_000, false);
        reader.maxDemand = 500;
        reader.onActive = () -> sources.forEach(source -> promise(reader, source));
        readers.add(reader);
    }

    private void addSource(String subject) {
        int largeOneIn = world.pick(List.of(300, 3000, 100_000));
        int largest = world.pick(List.of(20_000, 400_000));
        var source = new Source(
                sources.size(),
                world.pick(clients),
                subject,
                () -> Source.MIN_SIZE + world.random.nextInt(world.random.nextInt(largeOneIn) == 0 ? largest : 200));
        sources.add(source);
        readers.stream().filter(reader -> reader.active).forEach(reader -> promise(reader, source));
        switch (world.random.nextInt(3)) {
            case 0 -> source.publishSteadily(world, 3);
            case 1 -> source.publishInPlace(world, 5);
            default -> source.publishPacedFlux(world, 4);
        }
    }

    private static void promise(Reader reader, Source source) {
        if (source.client.alive && Reader.matches(reader.pattern, source.subject)) {
            reader.expect(source);
        }
    }

    private void finish() {
        sources.forEach(source -> source.limit(source.emitted + 50));
        List<Source> living =
                sources.stream().filter(source -> source.client.alive).toList();
        world.runUntil("the sources have finished", () -> living.stream().allMatch(source -> source.finished));
        assertThat(living).allMatch(source -> source.failure == null);
        assertThat(readers).allMatch(reader -> reader.failure == null);
        world.runUntil(
                "every reader has what it is owed",
                () -> readers.stream()
                        .filter(reader -> reader.client.alive && !reader.isDisposed())
                        .allMatch(reader -> living.stream().allMatch(reader::hasAllOf)));
        readers.forEach(reader -> assertThat(reader.breaches).as(reader.pattern).isEmpty());
    }
}

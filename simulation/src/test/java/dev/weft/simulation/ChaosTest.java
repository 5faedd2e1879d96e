package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.DropReason;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random traffic and faults on five brokers. {@code -Dseed=N} replays one seed, and {@code -Dseeds=N} runs more. */
class ChaosTest {
    private static final List<String> SUBJECTS = List.of("a.x", "a.y", "b.x", "b.y.z", "c");
    private static final List<String> PATTERNS = List.of("a.x", "a.*", "*.x", "b.>", ">", "c", "*.*.z");

    private final List<World.Process> clients = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();
    private World world;

    static LongStream seeds() {
        return World.seeds(25);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void brokenLinksAndPausesLoseNothing(long seed) {
        try (World started = start(seed)) {
            int cuts = 0;
            for (int round = 0; round < 20; round++) {
                churn();
                cuts += cutSomeLinks();
                if (world.random.nextInt(4) == 0) {
                    world.brokerProcess(world.pick(world.hosts())).pause(Duration.ofMillis(world.random.nextInt(300)));
                }
                world.run(Duration.ofMillis(world.random.nextInt(600)));
            }
            finish();

            assertThat(cuts).as("links cut").isPositive();
            assertThat(readers).allMatch(reader -> reader.gaps == 0 && reader.failure == null);
            assertThat(sources).allMatch(source -> source.failure == null);
            for (String host : started.hosts()) {
                assertThat(started.broker(host).counters().gaps()).isZero();
                assertThat(started.broker(host).counters().dropped(DropReason.PEER_GONE))
                        .isZero();
            }
            assertNothingIsLeft();
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void partitionsAndCrashesLoseNothingSilently(long seed) {
        try (World started = start(seed)) {
            for (int round = 0; round < 4; round++) {
                churn();
                world.run(Duration.ofMillis(world.random.nextInt(300)));
                String host = world.pick(started.hosts());
                if (world.random.nextBoolean()) {
                    world.network.isolate(host);
                    churn();
                    world.run(Duration.ofMillis(3000 + world.random.nextInt(4000)));
                    world.network.heal();
                } else {
                    restart(host);
                }
                churn();
                cutSomeLinks();
                world.run(Duration.ofMillis(world.random.nextInt(1000)));
            }
            finish();

            for (Reader reader : readers) {
                if (reader.failure != null) {
                    assertThat(((WeftException) reader.failure).reason()).isIn(Reason.GAP, Reason.DISCONNECTED);
                }
            }
            assertNothingIsLeft();
        }
    }

    private World start(long seed) {
        world = new World(seed);
        world.startMesh("a", "b", "c", "d", "e");
        for (String host : world.hosts()) {
            clients.add(world.connect(host));
            clients.add(world.connect(host));
        }
        Reader ofEverything = Reader.active(world, world.pick(clients), ">", 1e9);
        readers.add(ofEverything);
        for (int i = 0; i < 4; i++) {
            addReader();
            addSource();
        }
        world.runUntil("messages flow", () -> ofEverything.received > 0);
        return world;
    }

    private void churn() {
        switch (world.random.nextInt(6)) {
            case 0, 1 -> addReader();
            case 2, 3 -> addSource();
            case 4 -> world.pick(readers).dispose();
            default -> {
                World.Process victim = clients.remove(world.random.nextInt(clients.size()));
                victim.kill();
                clients.add(world.connect(victim.host));
            }
        }
    }

    private int cutSomeLinks() {
        return world.network.cut(link -> link.capabilities() != Network.LOCAL && world.random.nextInt(30) == 0);
    }

    private void restart(String host) {
        if (world.random.nextBoolean()) {
            world.brokerProcess(host).kill();
        } else {
            world.broker(host).stop();
            world.runUntil("the broker has stopped", () -> !world.hosts().contains(host));
        }
        world.run(Duration.ofMillis(20 + world.random.nextInt(500)));
        clients.stream().filter(client -> client.host.equals(host)).forEach(World.Process::kill);
        clients.removeIf(client -> !client.alive);
        world.startBroker(World.settings(host));
        clients.add(world.connect(host));
        clients.add(world.connect(host));
    }

    private void addReader() {
        double pace = world.pick(List.of(20.0, 200.0, 5000.0, 1e9));
        var reader = new Reader(world, world.pick(clients), world.pick(PATTERNS), pace, world.random.nextInt(4) > 0);
        reader.onActive = () -> sources.forEach(source -> promise(reader, source));
        readers.add(reader);
    }

    private void addSource() {
        int largeOneIn = world.pick(List.of(2, 50, 100_000));
        var source = new Source(sources.size(), world.pick(clients), world.pick(SUBJECTS), () -> size(largeOneIn));
        source.limit(1 + world.random.nextInt(Math.min(8000, 40 * largeOneIn)));
        sources.add(source);
        readers.stream().filter(reader -> reader.active).forEach(reader -> promise(reader, source));
        if (world.random.nextBoolean()) {
            source.publishFlux();
        } else {
            source.publishSingly(world);
        }
    }

    private int size(int largeOneIn) {
        if (world.random.nextInt(largeOneIn) > 0) {
            return Source.MIN_SIZE + world.random.nextInt(200);
        }
        return world.random.nextBoolean()
                ? Link.MAX_FRAME_LENGTH - world.random.nextInt(100)
                : Source.MIN_SIZE + world.random.nextInt(World.MAX_MESSAGE / (1 + world.random.nextInt(20)));
    }

    private void promise(Reader reader, Source source) {
        if (source.client.alive && Reader.matches(reader.pattern, source.subject)) {
            reader.expect(source);
        }
    }

    /** Stops the faults, lets everyone hurry, and checks that each reader gets all that it is owed. */
    private void finish() {
        readers.forEach(reader -> reader.messagesPerSecond = 1e9);
        sources.forEach(source -> source.limit(Math.min(source.last, source.emitted + 50)));
        world.awaitMesh();
        world.runUntil(
                "the sources have finished",
                () -> sources.stream().allMatch(source -> source.finished || !source.client.alive));
        world.runUntil(
                "every reader has what it is owed",
                () -> readers.stream()
                        .filter(reader -> reader.client.alive && !reader.isDisposed())
                        .allMatch(reader -> sources.stream()
                                .filter(source -> source.client.alive)
                                .allMatch(reader::hasAllOf)));
        readers.forEach(reader -> assertThat(reader.breaches).as(reader.pattern).isEmpty());
    }

    private void assertNothingIsLeft() {
        clients.forEach(World.Process::kill);
        world.runUntil(
                "all holds are released",
                () -> world.hosts().stream().allMatch(host -> world.status(host).holds() == 0));
        for (String host : world.hosts()) {
            String last = world.hosts().get(world.hosts().size() - 1);
            if (!host.equals(last)) {
                world.brokerProcess(host).kill();
            } else {
                world.runUntil(
                        "all memory is given back", () -> world.status(host).memoryUsedBytes() == 0);
                assertThat(world.status(host).subscriptions()).isZero();
                assertThat(world.status(host).clients()).isZero();
            }
        }
    }
}

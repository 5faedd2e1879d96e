package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Large messages from the host {@code a} to five others, which relay them. */
class BroadcastTest {
    private static final List<String> RECEIVERS = List.of("b", "c", "d", "e", "f");
    private static final int MESSAGES = 40;

    private final List<Reader> readers = new ArrayList<>();
    private World world;
    private Source source;
    private long payloadBytes;

    static LongStream seeds() {
        return World.seeds(2);
    }

    @AfterEach
    void close() {
        world.close();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void noLinkCarriesThemMuchMoreThanOnce(long seed) {
        start(seed, false);

        finish();

        assertThat(bytesSentBy("a")).isBetween(payloadBytes, payloadBytes * 21 / 20);
        assertThat(RECEIVERS).allMatch(host -> bytesSentBy(host) < payloadBytes * 21 / 20);
        assertThat(readers).allMatch(reader -> reader.gaps == 0);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theOthersGetAllInOrderIfARelayDies(long seed) {
        start(seed, true);
        for (int deaths = 0; deaths < 2; deaths++) {
            awaitSome();
            Reader victim = readers.remove(world.random.nextInt(readers.size()));
            world.brokerProcess(victim.client.host).kill();
            victim.client.kill();
        }

        finish();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void pausesAndBrokenLinksCauseNoGap(long seed) {
        start(seed, true);
        for (int round = 0; round < 3; round++) {
            awaitSome();
            world.network.cut(link -> link.capabilities() == Network.FAST && world.random.nextInt(5) == 0);
            world.brokerProcess(world.pick(RECEIVERS)).pause(Duration.ofMillis(world.random.nextInt(800)));
            world.run(Duration.ofSeconds(world.random.nextInt(2)));
        }

        finish();

        assertThat(readers).allMatch(reader -> reader.gaps == 0);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aChainClosesOverTwoRelaysThatCannotReachEachOther(long seed) {
        start(seed, false);
        awaitSome();
        world.actors.add(() ->
                world.network.cut(link -> link.host.equals("c") && link.remote().equals("d")));

        finish();

        // One is fed directly from then on, and the three behind the break for a moment.
        assertThat(bytesSentBy("a")).isBetween(payloadBytes * 3 / 2, payloadBytes * 5 / 2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void otherLargeMessagesPassOneThatFillsItsLinks(long seed) {
        int huge = 24 << 20;
        world = new World(seed);
        List.of("a", "b", "c")
                .forEach(host -> world.startBroker(
                        World.settings(host).withMemoryBudget(8L * huge).withMaxMessage(huge)));
        world.awaitMesh();
        WeftOptions roomy = WeftOptions.defaults().withMemoryBudget(4L * huge);
        Reader file = Reader.active(world, world.connect("b", roomy), "file", 1e9);
        Reader.active(world, world.connect("c", roomy), "*", 1e9);
        Reader relayed = Reader.active(world, world.connect("b"), "relayed", 1e9);
        Reader direct = Reader.active(world, world.connect("b"), "direct", 1e9);
        world.network.links().stream()
                .filter(link -> link.capabilities() != Network.LOCAL)
                .forEach(link -> link.maxFramesPerPoll = 1);

        new Source(0, world.connect("a", roomy), "file", () -> huge).limit(1).publishFlux();
        world.runUntil("it is on its way", () -> bytesSentBy("a") > huge / 20);
        new Source(1, world.connect("a"), "relayed", () -> 300_000).limit(1).publishFlux();
        new Source(2, world.connect("a"), "direct", () -> 100_000).limit(1).publishFlux();
        world.runUntil("the others have come", () -> relayed.received + direct.received == 2);
        assertThat(bytesSentBy("a")).isLessThan(huge / 2);

        world.runUntil("it has come", () -> file.received == 1);
        assertThat(bytesSentBy("a")).isLessThan(huge * 21L / 20);
    }

    /** A mixed source has messages that are not relayed between those that are, and they must not overtake each other. */
    private void start(long seed, boolean isMixed) {
        world = new World(seed);
        world.startMesh("a", "b", "c", "d", "e", "f");
        for (String host : RECEIVERS) {
            var reader = new Reader(world, world.connect(host), "files", 1e9, true);
            world.runUntil("the subscription is active", () -> reader.active);
            readers.add(reader);
        }
        source = new Source(0, world.connect("a"), "files", () -> {
            int kind = isMixed ? world.random.nextInt(4) : 2;
            int size = kind == 0 ? 100 : kind == 1 ? 250_000 : 270_000 + world.random.nextInt(700_000);
            payloadBytes += size;
            return size;
        });
        readers.forEach(reader -> reader.expect(source));
        source.limit(MESSAGES).publishFlux();
    }

    private void awaitSome() {
        long wanted = Math.min(MESSAGES, readers.get(0).received + 1 + world.random.nextInt(5));
        world.runUntil("more have come", () -> readers.get(0).received >= wanted);
        world.run(World.STEP.multipliedBy(world.random.nextInt(10)));
    }

    private long bytesSentBy(String host) {
        return world.network.links().stream()
                .filter(link -> link.host.equals(host) && link.capabilities() != Network.LOCAL)
                .mapToLong(link -> link.bytesSent)
                .sum();
    }

    private void finish() {
        world.runUntil("all have come", () -> readers.stream().allMatch(reader -> reader.received == MESSAGES));
        assertThat(readers).allSatisfy(reader -> assertThat(reader.breaches).isEmpty());

        // Allowances count as memory too, until their senders have gone.
        String relay = readers.get(readers.size() / 2).client.host;
        readers.forEach(reader -> reader.client.kill());
        world.hosts().stream()
                .filter(host -> !host.equals(relay))
                .forEach(host -> world.brokerProcess(host).kill());
        world.runUntil("all memory is given back", () -> world.status(relay).memoryUsedBytes() == 0);
    }
}

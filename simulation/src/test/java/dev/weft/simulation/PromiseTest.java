package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The rules of docs/concepts/guarantees.md under random faults: no repeat, no hole without a gap, and no gap that no fault explains. A seed is quick,
 * so that {@code -Dseeds=100000} is practical.
 */
class PromiseTest {
    static LongStream seeds() {
        return World.seeds(200);
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(
            longs = {
                6377, 12896, 26418, 26446, 29226, 35532, 36656, 41478, 42129, 43211, 45655, 50240, 50763, 53071, 54630,
                56308, 60235, 64507, 83480, 91241
            })
    void racesThatFewSeedsBringAbout(long seed) {
        whatIsLostIsToldToThoseItTouchesAndToNobodyElse(seed);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void whatIsLostIsToldToThoseItTouchesAndToNobodyElse(long seed) {
        play(seed, 0);
    }

    static LongStream seedsWithBystanders() {
        return World.seeds(30);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seedsWithBystanders")
    void likewiseWhereIdleSessionsAreDormant(long seed) {
        play(seed, 9);
    }

    private static void play(long seed, int bystanders) {
        try (var world = new World(seed)) {
            world.step = Duration.ofMillis(25);
            world.startMesh(
                    Stream.concat(IntStream.range(0, bystanders).mapToObj(i -> "idle" + i), Stream.of("a", "b", "c"))
                            .toArray(String[]::new));
            var traffic = new Traffic(world, List.of("a", "b", "c"));
            var faults = new Faults(world, traffic, host -> world.startBroker(World.settings(host)));
            traffic.onSubscribed = reader -> {
                reader.isGapExplained = () -> faults.explainsGapOf(reader);
                faults.onSubscribed(reader);
            };
            traffic.start();
            world.run(Duration.ofSeconds(bystanders > 0 ? 2 : 0));
            try {
                faults.inject(world.random.nextInt(4) == 0 ? 2 : 1);
                finish(world, traffic, faults);
            } catch (AssertionError e) {
                throw new AssertionError(faults.log + ": " + e.getMessage(), e);
            }
        }
    }

    static void finish(World world, Traffic traffic, Faults faults) {
        traffic.workers.forEach(Worker::hurry);
        world.awaitMesh();
        world.run(Duration.ofMillis(500));
        traffic.sources.forEach(source -> source.limit(source.emitted + 2));
        world.runUntil(
                "the sources have finished",
                () -> traffic.sources.stream().allMatch(source -> source.finished || !source.client.alive));
        List<Reader> readers =
                traffic.readers.stream().filter(reader -> reader.client.alive).toList();
        world.runUntil(
                "each reader has all that it is owed, or a gap",
                () -> readers.stream()
                        .allMatch(reader -> traffic.sources.stream()
                                .allMatch(source -> reader.hasAllOf(source)
                                        || !(source.client.alive || reader.hasHeardFrom(source)))));
        if (!faults.explainsLostJobs()) {

            world.runUntil("every job is done", () -> Worker.count(traffic.workers) >= traffic.jobsPublished());
        }
        world.step = Duration.ofMillis(100);
        world.run(faults.aftermath());

        for (Reader reader : traffic.readers) {
            assertThat(reader.breaches)
                    .as("%s on %s", reader.pattern, reader.client.host)
                    .isEmpty();
            assertThat(reader.failure).isNull();
        }
        assertThat(traffic.sources).allMatch(source -> source.failure == null);
        assertThat(new HashSet<>(Worker.jobsOf(traffic.workers)).size())
                .as("jobs that are no repeats")
                .isEqualTo(Worker.count(traffic.workers));
        if (!faults.explainsLostJobs()) {
            assertThat(traffic.workers).as("workers with a gap").noneMatch(worker -> worker.gaps > 0);
        }
    }
}

package dev.weft.fabric.openmx.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.openmx.api.Trial.Happening;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Runs {@code -Dseeds=N} trials, or the one of {@code -Dseed=N}. */
class ProtocolSimulationTest {
    @Test
    void everyMessageArrivesOnceAndInOrderOrTheBreakIsReported() {
        Long only = Long.getLong("seed");
        long seeds = Long.getLong("seeds", 800);
        Map<Happening, Long> counts = (only == null ? LongStream.range(0, seeds) : LongStream.of(only))
                .parallel()
                .mapToObj(ProtocolSimulationTest::run)
                .flatMap(Set::stream)
                .collect(Collectors.groupingBy(Function.identity(), TreeMap::new, Collectors.counting()));

        System.out.println("Trials in which it happened: " + counts);
        if (only == null) {
            assertThat(counts).containsOnlyKeys(Happening.values());
        }
    }

    private static Set<Happening> run(long seed) {
        try {
            return new Trial(seed).run();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("-Dseed=" + seed + ": " + e.getMessage(), e);
        }
    }
}

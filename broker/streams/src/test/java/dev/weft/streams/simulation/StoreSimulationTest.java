package dev.weft.streams.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code -Dweft.store.seeds} says how many seeds it runs, and {@code -Dweft.store.seed} at which it begins. A single one shows the stores' logs. */
class StoreSimulationTest {
    private static final long FIRST = Long.getLong("weft.store.seed", 0);
    private static final long SEEDS = Long.getLong("weft.store.seeds", 1000);
    private static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("dev.weft.streams");

    @BeforeEach
    void silence() {
        LOG.setLevel(SEEDS == 1 ? null : java.util.logging.Level.OFF);
    }

    @AfterEach
    void restore() {
        LOG.setLevel(null);
    }

    @Test
    void noAcknowledgedMessageIsLostAndNoKeyLosesItsOrder() {
        var failures = new ArrayList<AssertionError>();
        for (long seed = FIRST; seed < FIRST + SEEDS && failures.size() < 20; seed++) {
            var scenario = new Scenario(seed);

            try {
                scenario.run();
            } catch (AssertionError | RuntimeException e) {
                failures.add(new AssertionError("Seed " + seed + " (" + scenario + "): " + e.getMessage(), e));
            }
        }
        if (!failures.isEmpty()) {
            throw new AssertionError(
                    failures.stream().map(Throwable::getMessage).collect(Collectors.joining("\n")), failures.get(0));
        }
    }

    @Test
    void aSeedAlwaysRunsTheSameWay() {
        for (long seed = 0; seed < 30; seed++) {
            assertThat(new Scenario(seed).run()).isEqualTo(new Scenario(seed).run());
        }
    }
}

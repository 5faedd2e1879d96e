package dev.weft.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.sbe.Role;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkRaceTest {
    private static final int TICKS_PER_SECOND = 10;

    private final Connection ranked = connection();
    private final Connection other = connection();
    private final LinkRace race = new LinkRace();
    private Connection current = ranked;
    private boolean isBacklogged = true;
    private long nowNs;
    private long bytes;
    private int changes;

    @ParameterizedTest
    @CsvSource({"300, 900", "900, 300", "500, 520", "100, 3000", "12, 900", "2, 10", "900, 1"})
    void aBusySessionGetsNineTenthsOfWhatTheBetterLinkCarries(int rankedRate, int otherRate) {
        assertThat(run(120, rankedRate, otherRate)).isGreaterThan(0.9 * Math.max(rankedRate, otherRate));
    }

    @Test
    void aLightLoadNeverLeavesTheLinkWithTheBestRank() {
        isBacklogged = false;
        run(30, 5, 5);

        assertThat(changes).isZero();
    }

    @Test
    void itGoesBackAfterALoadAndRemembersTheWinnerForTheNext() {
        run(30, 300, 900);
        assertThat(current).isSameAs(other);

        isBacklogged = false;
        run(1, 0, 0);
        assertThat(current).isSameAs(ranked);

        isBacklogged = true;
        assertThat(run(3, 300, 900)).isGreaterThan(0.9 * 900);
    }

    @Test
    void aLinkThatHasBecomeTheSlowerIsLeft() {
        run(30, 300, 900);

        run(2, 300, 6);

        assertThat(run(30, 300, 6)).isGreaterThan(0.9 * 300);
    }

    /** Returns the rate that was reached. Rates are in MB/s. */
    private double run(int seconds, int rankedRate, int otherRate) {
        long before = bytes;
        for (int tick = 0; tick < seconds * TICKS_PER_SECOND; tick++) {
            nowNs += Wire.TICK_NS;
            bytes += (current == ranked ? rankedRate : otherRate) * 1_000_000L / TICKS_PER_SECOND;
            race.tick(nowNs, bytes, isBacklogged, current, () -> List.of(current == ranked ? other : ranked));
            Connection next = Objects.requireNonNullElse(race.favourite(), ranked);
            changes += next == current ? 0 : 1;
            current = next;
        }
        return (bytes - before) / 1e6 / seconds;
    }

    private static Connection connection() {
        return new Connection(new Identity(Role.BROKER, 5, "a", 100_000, "m", 1700), (link, remote) -> null);
    }
}

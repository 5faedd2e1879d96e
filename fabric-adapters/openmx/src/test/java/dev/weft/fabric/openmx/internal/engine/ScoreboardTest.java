package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ScoreboardTest {
    private static final long ROUND_TRIP_NS = MILLISECONDS.toNanos(50);
    private static final long STEP_NS = MICROSECONDS.toNanos(20);

    private final Scoreboard board = new Scoreboard(32, () -> true);
    private long nowNs;

    @Test
    void longRoundTripDrawsNoStormOfProbesEvenIfRepairsKeepResettingTheBackoff() {
        assertThat(expiriesInARoundTripWithARepair()).isGreaterThan(5);
        for (int i = 0; i < 5; i++) {
            expiriesInARoundTripWithARepair();
        }
        for (int i = 0; i < 20; i++) {
            assertThat(expiriesInARoundTripWithARepair()).isLessThanOrEqualTo(1);
        }
    }

    private int expiriesInARoundTripWithARepair() {
        int expiries = 0;
        board.onRepaired(32);
        board.departNext(1);
        for (long endNs = nowNs + ROUND_TRIP_NS; nowNs < endNs; nowNs += STEP_NS) {
            expiries += board.runTimers(nowNs) ? 1 : 0;
        }
        board.onArrived(board.head(), nowNs);
        board.removeHead();
        return expiries;
    }
}

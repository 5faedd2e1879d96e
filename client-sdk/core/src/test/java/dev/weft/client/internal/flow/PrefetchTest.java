package dev.weft.client.internal.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PrefetchTest {
    @Test
    void quickSubscriberIsNotTakenForSlowBehindALongRoundTrip() {
        assertThat(settled(1, 100, Long.MAX_VALUE)).isEqualTo(20);
    }

    @Test
    void slowSubscriberGetsOneAtATime() {
        assertThat(settled(50, 100, Long.MAX_VALUE)).isEqualTo(1);
    }

    @Test
    void waitingEarnsNoMoreThanTheSubscriberCouldBegin() {
        assertThat(settled(0, 100, 4)).isEqualTo(4);
    }

    /** The subscriber waits a round trip for each batch that it has asked for, and then works through it. */
    private static long settled(long jobMillis, long roundTripMillis, long demand) {
        var prefetch = new Prefetch();
        long taken = 0;
        long waitedNs = 0;
        long ahead = prefetch.ahead(0, demand, 0, 0);
        for (int i = 0; i < 10; i++) {
            taken += ahead;
            waitedNs += MILLISECONDS.toNanos(roundTripMillis);
            ahead = prefetch.ahead(taken, demand, waitedNs, waitedNs + MILLISECONDS.toNanos(taken * jobMillis));
        }
        return ahead;
    }
}

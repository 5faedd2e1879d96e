package dev.weft.streams.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private final Backlog backlog = new Backlog();
    private long nowNs;

    @Test
    void manyMessagesThatWaitAreBehindAtOnceButThoseAtWorkAreNot() {
        assertThat(after(0, 2478, 1, 64)).isEqualTo("behind");
        assertThat(after(1, 2478, 1, 2000)).isEqualTo("ok");
    }

    @Test
    void fewAreBehindOnceOneHasWaitedAndUntilTheConsumerHasCaughtUp() {
        assertThat(after(0, 5, 1, 1)).isEqualTo("ok");
        assertThat(after(10, 9, 3, 1)).isEqualTo("behind");
        assertThat(backlog.waitedMs()).isEqualTo(10_000);
        assertThat(after(1, 9, 6, 1)).isEqualTo("behind");
        assertThat(after(1, 11, 10, 1)).isEqualTo("ok");
    }

    @Test
    void neitherALongQuietNorALongTimeBetweenLooksIsLag() {
        assertThat(after(0, 5, 6, 0)).isEqualTo("ok");
        assertThat(after(60, 5, 6, 0)).isEqualTo("ok");
        assertThat(after(1, 6, 6, 1)).isEqualTo("ok");
        assertThat(after(60, 90, 90, 1)).isEqualTo("ok");
    }

    @Test
    void oneThatIsPausedOrLeftAloneSaysSo() {
        assertThat(backlog.look(0, 5, 1, 5, 0, true, 1)).isEqualTo("paused");
        assertThat(backlog.look(1, 5, 1, 5, 0, false, 0)).isEqualTo("no members");
        assertThat(backlog.look(2, 5, 6, 0, 0, false, 0)).isEqualTo("ok");
    }

    private String after(int seconds, long last, long position, int out) {
        nowNs += TimeUnit.SECONDS.toNanos(seconds);
        return backlog.look(nowNs, last, position, last + 1 - position, out, false, 1);
    }
}

package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.Report;
import dev.weft.client.stream.StreamSpec;
import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.streams.StoreStatus;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.CachedNanoClock;
import org.junit.jupiter.api.Test;

class ConsumerJudgeTest {
    private static final long[] ONE_MEMBER = {0xab};

    private final CachedNanoClock clock = new CachedNanoClock();
    private final ConsumerJudge judge = new ConsumerJudge(this::onVerdicts, clock);
    private List<ConsumerReport> worst = List.of();
    private int count;

    @Test
    void manyMessagesThatWaitAreBehindAtOnceButThoseAtWorkAreNot() {
        assertThat(after(0, 2478, consumer(1, 1, 2478, 64, false, ONE_MEMBER))).isEqualTo("behind");
        assertThat(worst.getFirst().clientIds()).containsExactly("00000000000000ab");
        assertThat(after(1, 2478, consumer(1, 1, 2478, 2000, false, ONE_MEMBER)))
                .isEqualTo("ok");
    }

    @Test
    void fewAreBehindOnceOneHasWaitedAndUntilTheConsumerHasCaughtUp() {
        assertThat(after(0, 5, consumer(1, 1, 5, 1, false, ONE_MEMBER))).isEqualTo("ok");
        assertThat(after(10, 9, consumer(1, 3, 7, 1, false, ONE_MEMBER))).isEqualTo("behind");
        assertThat(worst.getFirst().waitedMs()).isEqualTo(10_000);
        assertThat(after(1, 9, consumer(1, 6, 4, 1, false, ONE_MEMBER))).isEqualTo("behind");
        assertThat(after(1, 11, consumer(1, 10, 2, 1, false, ONE_MEMBER))).isEqualTo("ok");
    }

    @Test
    void aLongQuietIsNoLag() {
        assertThat(after(0, 5, consumer(1, 6, 0, 0, false, ONE_MEMBER))).isEqualTo("ok");
        assertThat(after(60, 5, consumer(1, 6, 0, 0, false, ONE_MEMBER))).isEqualTo("ok");
        assertThat(after(1, 6, consumer(1, 6, 1, 1, false, ONE_MEMBER))).isEqualTo("ok");
    }

    @Test
    void oneThatIsPausedOrLeftAloneSaysSo() {
        assertThat(after(0, 5, consumer(1, 1, 5, 0, true, ONE_MEMBER))).isEqualTo("paused");
        assertThat(after(1, 5, consumer(1, 1, 5, 0, false))).isEqualTo("no members");
        assertThat(after(1, 5, consumer(1, 6, 0, 0, false))).isEqualTo("ok");
    }

    @Test
    void tenThousandAbandonedOnesDoNotHideOneThatIsBehind() {
        ConsumerFacts[] all = new ConsumerFacts[10_000];
        Arrays.setAll(all, id -> consumer(id, 1, 90_000, 0, false));
        all[7777] = consumer(7777, 88_001, 2000, 0, false, ONE_MEMBER);

        assertThat(after(0, 90_000, all)).isEqualTo("behind");
        assertThat(worst).hasSize(Report.MAX_ROWS);
        assertThat(count).isEqualTo(10_000);

        judge.accept(new StoreStatus(List.of(), 0, 0, 0, null));
        assertThat(worst).isEmpty();
    }

    /** Gives the state of the worst. */
    private String after(int seconds, long last, ConsumerFacts... consumers) {
        clock.advance(Duration.ofSeconds(seconds).toNanos());
        var stream = new StreamFacts(
                1,
                0,
                StreamSpec.of("orders", "orders.>").config(),
                "a",
                1,
                last,
                last,
                0,
                0,
                0,
                List.of(consumers),
                "",
                false);
        judge.accept(new StoreStatus(List.of(stream), 0, 0, 0, null));
        return worst.getFirst().state();
    }

    private void onVerdicts(List<ConsumerReport> rows, int all) {
        worst = rows;
        count = all;
    }

    private static ConsumerFacts consumer(long id, long position, long lag, int out, boolean paused, long... clients) {
        return new ConsumerFacts(id, "c" + id, ">", position, lag, out, 0, false, paused, clients);
    }
}

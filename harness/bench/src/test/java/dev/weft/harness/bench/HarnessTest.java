package dev.weft.harness.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.LongConsumer;
import org.agrona.concurrent.CachedNanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HarnessTest {
    private static final long MS = 1_000_000;

    private final CachedNanoClock clock = new CachedNanoClock();
    private final List<Tally> runs = new ArrayList<>();

    @Test
    void rateIsTheReceiversAndLeavesOutTheLeadIn() {
        List<Long> stamps = streamAtAMillionASecond();
        LongConsumer subscriber = new StreamReceiver(1, clock, runs::add).subscriber();

        for (int i = 0; i < stamps.size(); i++) {
            clock.advance(i < 1000 ? MS : 4000);
            subscriber.accept(stamps.get(i));
        }

        assertThat(runs).singleElement().satisfies(run -> {
            assertThat(run.total()).isEqualTo(stamps.size());
            assertThat(run.timed()).isCloseTo(20_000, withinPercentage(5));
            assertThat(run.perSecond()).isEqualTo(250_000);
        });
    }

    @Test
    void streamEndsWhenItsLastSubscriberHasAllOfIt() {
        List<Long> stamps = streamAtAMillionASecond();
        var receiver = new StreamReceiver(2, clock, runs::add);

        stamps.forEach(receiver.subscriber()::accept);
        assertThat(runs).isEmpty();

        stamps.forEach(receiver.subscriber()::accept);
        assertThat(runs).hasSize(1);
    }

    @Test
    void lostOrRepeatedMessageSpoilsTheRun() {
        var receiver = new StreamReceiver(2, clock, runs::add);
        LongConsumer losing = receiver.subscriber();
        LongConsumer repeating = receiver.subscriber();
        losing.accept(0);
        repeating.accept(0);

        assertThatThrownBy(() -> losing.accept(2)).hasMessageContaining("2 came where 1 was due");
        assertThatThrownBy(() -> repeating.accept(0)).hasMessageContaining("0 came where 1 was due");
    }

    @ParameterizedTest
    @ValueSource(ints = {64, 100, 9000})
    void anyChangedOrMissingByteSpoilsTheRun(int size) {
        var content = new Content(size);
        byte[] payload = new byte[size];
        var view = new UnsafeBuffer(payload);
        content.write(7, view, 0);

        assertThat(payload).isEqualTo(content.array(7));
        assertThat(content.check(payload)).isEqualTo(7);
        assertThat(content.check(view, 0, size)).isEqualTo(7);
        assertThatThrownBy(() -> content.check(view, 0, size - 1)).hasMessageContaining(size - 1 + " bytes");
        for (int i = Long.BYTES; i < size; i++) {
            payload[i]++;
            assertThatThrownBy(() -> content.check(payload)).hasMessageContaining("7 is not what was sent");
            assertThatThrownBy(() -> content.check(view, 0, size)).hasMessageContaining("7 is not what was sent");
            payload[i]--;
        }
    }

    @Test
    void percentilesCoverTheTripsAfterTheLeadIn() {
        Queue<Long> requests = new ArrayDeque<>();
        var run = new PingPong(requests::add, 100 * MS, 20 * MS, clock, runs::add);
        run.start();
        clock.advance(100 * MS - 1000);
        run.accept(requests.remove());
        for (int i = 1; runs.isEmpty(); i++) {
            clock.advance(i % 200 == 0 ? 90_000 : i % 20 == 0 ? 50_000 : 10_000);
            run.accept(requests.remove());
        }

        Tally tally = Tally.parse(runs.getFirst().toLine());
        assertThat(tally.timed()).isEqualTo(tally.total() - 1);
        assertThat(tally.trips().getValueAtPercentile(50)).isCloseTo(10_000, withinPercentage(1));
        assertThat(tally.trips().getValueAtPercentile(99)).isCloseTo(50_000, withinPercentage(1));
        assertThat(tally.trips().getValueAtPercentile(99.9)).isCloseTo(90_000, withinPercentage(1));
    }

    @Test
    void stallCountsAgainstEveryRequestThatItDelays() {
        var run = new Paced(1000, 10 * MS, 100 * MS, clock, runs::add);

        run.run(
                stamp -> {
                    clock.advance(stamp == 10 ? 80 * MS : 0);
                    run.accept(stamp);
                },
                clock::advance);

        Tally tally = runs.getFirst();
        assertThat(tally.timed()).isEqualTo(100);
        assertThat(tally.trips().getValueAtPercentile(50)).isCloseTo(30 * MS, withinPercentage(1));
        assertThatThrownBy(() -> run.accept(3)).hasMessageContaining("came twice");
    }

    @Test
    void runThatIsStillCompilingIsNeverTheResult() throws Exception {
        assertThat(firstWarm(false, 0.9, 0.1, 0.02, 0.01)).contains(0.02);
        assertThat(firstWarm(true, 0.03, 0.04, 0.5, 0.01)).contains(0.01);
        assertThat(firstWarm(false, 0.9, 0.5, 0.3, 0.2)).isEmpty();
    }

    /** Of runs in which the compilers take these shares. */
    private static Optional<Double> firstWarm(boolean cold, Double... shares) throws Exception {
        Queue<Double> left = new ArrayDeque<>(List.of(shares));
        var tally = new Tally(1, 1, 1, Tally.histogram());
        return WarmUp.firstWarm(() -> new Sample(tally, Map.of(), left.remove(), 0), cold, shares.length - 1)
                .map(Sample::compilerShare);
    }

    private List<Long> streamAtAMillionASecond() {
        List<Long> stamps = new ArrayList<>();
        var stream = new NumberedStream(new Content(Load.SMALL), 5 * MS, 20 * MS, clock);
        while (stream.hasNext()) {
            stamps.add(stream.nextStamp());
            clock.advance(1000);
        }
        return stamps;
    }
}

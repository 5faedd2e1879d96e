package dev.weft.fabric.openmx;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.openmx.SimulatedBroker.End;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment;
import dev.weft.fabric.tck.FabricContract;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Many hosts send to one through a switch port with a short queue, in simulated time. {@code -Dweft.incast.seeds} says how often. */
class IncastTest {
    private static final long RECEIVER = 0x0200_0000_0100L;

    @ParameterizedTest(name = "{0} senders, {1} Mbit/s, a queue of {2} KiB, MTU {3}")
    @CsvSource({
        "7, 8, 32, 1500, 200, 0.6",
        "7, 8, 128, 1500, 5, 0.4",
        "7, 500, 128, 1500, 3, 0.4",
        "31, 100, 32, 1500, 3, 0.4",
        "15, 1000, 64, 9000, 3, 0.4",
        "63, 10000, 128, 1500, 1, 0.4"
    })
    void everySenderGetsItsShareAndThePortStaysBusy(
            int senders, int megabits, int queueKib, int mtu, int seeds, double least) {
        // Long enough for 400 frames of each, and for 200 round trips.
        Duration time =
                Duration.ofNanos(Math.max(400L * senders * mtu, 200L * queueKib * 1024) * Byte.SIZE * 1000 / megabits);

        for (int seed = 0; seed < Integer.getInteger("weft.incast.seeds", seeds); seed++) {
            var random = new Random(seed);
            var segment = new SimulatedSegment(seed);
            var receiver = new SimulatedBroker(segment, RECEIVER, mtu, random).listening();
            List<End> ends = IntStream.rangeClosed(1, senders)
                    .mapToObj(i -> new SimulatedBroker(segment, RECEIVER + i, mtu, random).dial(RECEIVER))
                    .toList();
            segment.runUntil(ofSeconds(4), () -> ends.stream().allMatch(End::isOpen));
            segment.runFor(ofMillis(10));
            segment.narrow(RECEIVER, megabits, queueKib * 1024);

            for (End end : ends) {
                end.wanted = Integer.MAX_VALUE;
                segment.runFor(time.dividedBy(random.nextInt(10, 100) * senders));
            }
            long[] before =
                    receiver.ends.stream().mapToLong(IncastTest::bytesOf).toArray();
            segment.runFor(time);

            LongSummaryStatistics got = IntStream.range(0, senders)
                    .mapToLong(i -> bytesOf(receiver.ends.get(i)) - before[i])
                    .summaryStatistics();
            double capacity = time.toNanos() / 1000.0 * megabits / Byte.SIZE;
            assertThat(ends).as("seed %d", seed).allMatch(End::isOpen);
            assertThat(segment.dropped()).isPositive();
            assertThat(got.getMin() / got.getAverage())
                    .as("the least share, with seed %d", seed)
                    .isGreaterThan(least);
            assertThat(got.getSum() / capacity)
                    .as("the port's use, with seed %d", seed)
                    .isGreaterThan(0.8);
        }
    }

    /** Here the queue is the sender's own, as it is where a busy receiver sets the pace. */
    @Test
    void aLittleRandomLossBehindAQueueLeavesTheWindowWide() {
        var random = new Random(1);
        var segment = new SimulatedSegment(1);
        new SimulatedBroker(segment, RECEIVER, 1500, random).listening();
        End end = new SimulatedBroker(segment, RECEIVER + 1, 1500, random).dial(RECEIVER);
        segment.runFor(ofMillis(10));
        segment.narrow(RECEIVER, 100, 1 << 20);
        segment.faults(SimulatedSegment.Faults.loss(0.02));
        end.wanted = Integer.MAX_VALUE;

        var windows = new LongSummaryStatistics();
        for (int i = 0; i < 200; i++) {
            segment.runFor(ofMillis(10));
            windows.accept(end.link.figures().windowBytes());
        }

        assertThat(windows.getAverage() / 1452).isGreaterThan(12);
    }

    private static long bytesOf(End end) {
        return IntStream.range(0, end.received)
                .mapToLong(FabricContract::mixedLength)
                .sum();
    }
}

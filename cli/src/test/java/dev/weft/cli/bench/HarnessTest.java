package dev.weft.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.CachedNanoClock;
import org.junit.jupiter.api.Test;

class HarnessTest {
    private static final int SIZE = 64;

    private final CachedNanoClock clock = new CachedNanoClock();
    private final List<OneWay> runs = new ArrayList<>();
    private final StreamReceiver receiver = new StreamReceiver(SIZE, clock, runs::add);

    @Test
    void rateIsTheReceiversAndLeavesOutTheLeadIn() {
        List<byte[]> payloads = streamAtAMillionASecond();

        for (int run = 0; run < 2; run++) {
            for (int i = 0; i < payloads.size(); i++) {
                clock.advance(i < 1000 ? 1_000_000 : 4000);
                receiver.accept(payloads.get(i));
            }
        }

        assertThat(runs).hasSize(2).allSatisfy(run -> {
            assertThat(run.total()).isEqualTo(payloads.size());
            assertThat(run.timed()).isCloseTo(20_000, withinPercentage(5));
            assertThat(run.messagesPerSecond()).isEqualTo(250_000);
        });
    }

    @Test
    void lostRepeatedOrCutMessageSpoilsTheRun() {
        List<byte[]> payloads = streamAtAMillionASecond();
        receiver.accept(payloads.get(0));

        assertThatThrownBy(() -> receiver.accept(payloads.get(2))).hasMessageContaining("2 came where 1 was due");
        assertThatThrownBy(() -> receiver.accept(payloads.get(0))).hasMessageContaining("0 came where 1 was due");
        assertThatThrownBy(() -> receiver.accept(new byte[SIZE - 1])).hasMessageContaining("63 bytes");
    }

    @Test
    void percentilesCoverTheTripsAfterTheLeadIn() {
        List<RoundTrips> results = new ArrayList<>();
        var pinger =
                new Pinger(() -> {}, Duration.ofMillis(100), Duration.ofMillis(20), Duration.ZERO, clock, results::add);
        pinger.ping();
        clock.advance(99_999_000);
        pinger.onPong();

        for (int i = 1; results.isEmpty(); i++) {
            clock.advance(i % 200 == 0 ? 90_000 : i % 20 == 0 ? 50_000 : 10_000);
            pinger.onPong();
        }

        RoundTrips trips = results.getFirst();
        assertThat(trips.timed()).isEqualTo(trips.total() - 1);
        assertThat(trips.p50Ns()).isCloseTo(10_000, withinPercentage(1));
        assertThat(trips.p99Ns()).isCloseTo(50_000, withinPercentage(1));
        assertThat(trips.p999Ns()).isCloseTo(90_000, withinPercentage(1));
    }

    private List<byte[]> streamAtAMillionASecond() {
        List<byte[]> payloads = new ArrayList<>();
        new NumberedStream(SIZE, Duration.ofMillis(5), Duration.ofMillis(20), clock).forEachRemaining(payload -> {
            payloads.add(payload);
            clock.advance(1000);
        });
        return payloads;
    }
}

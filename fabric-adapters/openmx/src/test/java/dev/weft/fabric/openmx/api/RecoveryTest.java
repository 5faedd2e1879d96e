package dev.weft.fabric.openmx.api;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment.Faults;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulated round trip is 40 µs. */
class RecoveryTest extends SimulatedPair {
    @Test
    void sequenceNumbersWrapSeveralTimesUnderFaults() {
        connect();
        segment.faults(new Faults(0.05, 0.02, 0.02, ofMillis(1)));
        transfer(3 * Seqnum.RANGE, 40);
    }

    @Test
    void lossCostsLittleMoreThanTheLostMessagesAndNoLongWait() {
        connect();
        segment.faults(Faults.loss(0.02));
        assertThat(transfer(35_000, 1452)).isLessThan(ofMillis(200));
        assertThat(a.count(Event.RETRANSMIT)).isBetween(600L, 900L);
    }

    @Test
    void pullAsksAgainForLittleMoreThanTheLostFrames() {
        connect();
        segment.faults(Faults.loss(0.02));
        assertThat(transfer(10, 3500 * 1000)).isLessThan(ofMillis(150));
        assertThat(b.count(Event.RETRANSMIT)).as("of 24,000 frames").isBetween(400L, 1300L);
    }

    @Test
    void onceThePathIsKnownToLoseFramesALoneMessageIsRepeatedWithinAFewRoundTrips() {
        connect();
        var messages = new AtomicInteger();
        segment.drop(packet -> packet.type() == Packet.TINY && messages.incrementAndGet() % 50 == 0);
        var slow = new ArrayList<Duration>();
        for (int i = 0; i < 500; i++) {
            Duration taken = transfer(1, 8);
            if (taken.compareTo(ofNanos(30_000)) > 0) {
                slow.add(taken);
            }
        }
        assertThat(slow).hasSize(10);
        assertThat(slow.subList(2, 10)).allMatch(taken -> taken.compareTo(ofNanos(200_000)) < 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 1_000_000})
    void windowShrinksUnderLossAndGrowsBack(int length) {
        connect();
        int count = 20_000_000 / length;
        Duration clean = transfer(count, length);
        segment.faults(Faults.loss(0.1));
        transfer(count / 10, length);
        segment.faults(Faults.NONE);

        Duration justAfter = transfer(count / 20, length).multipliedBy(20);
        transfer(4 * count, length);
        Duration later = transfer(count, length);

        assertThat(justAfter).isGreaterThan(clean.multipliedBy(5));
        assertThat(later).isLessThan(clean.multipliedBy(2));
    }

    @ParameterizedTest
    @CsvSource({"2, 32768", "7, 32768", "16, 32768", "3, 8000", "7, 300000"})
    void messageCrossesAQueueThatIsShorterThanItself(int queueFrames, int length) {
        connect();
        var burstNs = new AtomicLong();
        var burstFrames = new AtomicInteger();
        segment.drop(packet -> {
            if (burstNs.getAndSet(segment.nowNs()) != segment.nowNs()) {
                burstFrames.set(0);
            }
            return packet.frameLength() > 500 && burstFrames.incrementAndGet() > queueFrames;
        });
        transfer(20, length);
        assertThat(segment.dropped()).isPositive();
    }

    @Test
    void pausedReceiverDrawsAFewProbesAndItsRingIsNotOverrun() {
        connect();
        transfer(5000, 1452);
        b.port.pause(ofSeconds(1));
        transfer(20_000, 1452);
        assertThat(a.count(Event.RETRANSMIT)).isBetween(1L, 25L);
        assertThat(b.port.longestInbox()).isLessThan(512 + 40);
    }

    @ParameterizedTest
    @CsvSource({"1500, 9000", "9000, 1500", "576, 9000"})
    void endsWithDifferentMtusAgreeOnTheSmaller(int mtuOfA, int mtuOfB) {
        connect(mtuOfA, mtuOfB, SimulatedEndpoint.DEFAULTS);
        var longest = new AtomicInteger();
        segment.drop(packet -> longest.accumulateAndGet(packet.frameLength(), Math::max) < 0);
        transfer(2, 32_768);
        transfer(2, 300_000);
        assertThat(longest).hasValue(Math.min(mtuOfA, mtuOfB));
    }

    @ParameterizedTest
    @ValueSource(ints = {5000, 20_000, 300_000})
    void pathThatDropsLongFramesIsNamed(int length) {
        connect(9000, 9000, SimulatedEndpoint.DEFAULTS);
        segment.drop(packet -> packet.frameLength() > 1514);
        MxRequest receive = b.receive(0, 0, ByteBuffer.allocate(length));
        MxRequest send = a.send(toB, 1, length);

        assertThat(settle(send)).isLessThan(ofSeconds(4));

        assertThat(send.state()).isEqualTo(MxRequest.State.FAILED);
        assertThatThrownBy((length > 32_768 ? receive : send)::outcome)
                .hasMessageContaining("frames of up to 9000 bytes are lost");
    }
}

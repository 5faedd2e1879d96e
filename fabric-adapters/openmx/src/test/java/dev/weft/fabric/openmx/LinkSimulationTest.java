package dev.weft.fabric.openmx;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.openmx.SimulatedBroker.End;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment.Faults;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinkSimulationTest {
    private static final long LOW = 0x0200_0000_000AL;
    private static final long HIGH = 0x0200_0000_000BL;

    private SimulatedSegment segment = new SimulatedSegment(1);
    private Random random = new Random(1);
    private SimulatedBroker low;
    private SimulatedBroker high;

    static IntStream seeds() {
        return IntStream.range(0, 40);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void framesCrossAFaultyNetworkBetweenAnyMtusAndCloseComesLast(int seed) {
        useSeed(seed);
        int[] mtus = {576, 1500, 4500, 9000};
        segment.faults(Faults.random(random, 0.25));
        low = new SimulatedBroker(segment, LOW, mtus[seed % 4], random).listening();
        high = new SimulatedBroker(segment, HIGH, mtus[seed / 4 % 4], random).listening();
        try (var log = new Warnings()) {
            awaitOneLink(ofSeconds(4));
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("has a lower MTU"))
                    .hasSize(seed % 4 == seed / 4 % 4 ? 0 : 1);
        }
        End near = low.open().getFirst();
        End far = high.open().getFirst();
        near.wanted = 1500;
        far.wanted = 500;

        segment.runUntil(ofSeconds(30), () -> near.sent == 1500 && near.received == 500);
        near.link.close();
        segment.runUntil(ofSeconds(30), () -> !far.isOpen());

        assertThat(far.received).isEqualTo(1500);
        assertThat(far.closeReason).isEqualTo("omx://eth0/02:00:00:00:00:0a closed the link.");
        assertThat(segment.dropped()).isPositive();
        assertThat(low.counters.get(Event.MALFORMED) + high.counters.get(Event.MALFORMED))
                .isZero();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void brokersFindEachOtherWithinASecondOfAStartOrRestartUnderLoss(int seed) {
        useSeed(seed);
        segment.faults(new Faults(0.1, 0.02, 0.02, ofMillis(1)));
        low = broker(LOW);
        segment.runFor(ofMillis(random.nextInt(10_000)));
        high = broker(HIGH);
        awaitOneLink(ofSeconds(1));
        for (int restart = 0; restart < 4; restart++) {
            segment.runFor(ofMillis(random.nextInt(2000)));
            boolean lowRestarts = random.nextBoolean();
            End survivor = (lowRestarts ? high : low).open().getFirst();
            (lowRestarts ? low : high).port.unplug();
            segment.runFor(ofMillis(random.nextInt(1000)));
            if (lowRestarts) {
                low = broker(LOW);
            } else {
                high = broker(HIGH);
            }
            awaitOneLink(ofSeconds(1));
            assertThat(survivor.closeReason).contains("has restarted");
        }
        assertThat(high.discovered).isEmpty();
        assertThat(low.discovered).containsOnly(FabricUrl.parse("omx://eth0/02:00:00:00:00:0b"));
    }

    @Test
    void eightBrokersFormAFullMeshOfSingleLinks() {
        List<SimulatedBroker> brokers =
                IntStream.range(0, 8).mapToObj(i -> broker(LOW + i)).toList();
        segment.runFor(ofMillis(100));
        assertThat(brokers).allSatisfy(broker -> assertThat(broker.open()).hasSize(7));
    }

    @Test
    void inACrowdIdleLinksAreQuietAndStillCarryFramesAndNoticeADeath() {
        List<SimulatedBroker> brokers =
                IntStream.range(0, 20).mapToObj(i -> broker(LOW + i)).toList();
        End ofClient = new SimulatedBroker(segment, LOW + 100, 1500, random).dial(LOW);
        segment.runFor(ofSeconds(3));
        long before = segment.sent();
        segment.runFor(ofSeconds(40));
        assertThat((segment.sent() - before) / 40 / 20)
                .as("frames a second from each")
                .isLessThan(4);
        assertThat(ofClient.isOpen()).isTrue();

        End near = brokers.getLast().open().getFirst();
        near.wanted = 500;
        segment.runUntil(
                ofSeconds(1),
                () -> brokers.stream().flatMap(each -> each.ends.stream()).anyMatch(end -> end.received == 500));

        brokers.subList(0, 19).forEach(each -> each.port.unplug());
        near.wanted++;
        segment.runUntil(ofSeconds(4), () -> !near.isOpen());
        segment.runUntil(ofSeconds(35), () -> brokers.getLast().open().isEmpty());
    }

    @Test
    void idleLinkStaysOpenOnAFewFramesASecond() {
        connectPair();
        segment.runFor(ofSeconds(2));
        long before = segment.sent();
        segment.runFor(ofSeconds(100));
        assertThat(segment.sent() - before).isBetween(400L, 920L);
        assertThat(low.counters.get(Event.RETRANSMIT)).isZero();
        assertThat(low.ends).singleElement().matches(End::isOpen);
    }

    @Test
    void deadPeerIsNoticedAfterAboutThreeSeconds() {
        connectPair();
        segment.runFor(ofMillis(1234));
        high.port.unplug();
        Duration taken = segment.runUntil(ofSeconds(4), () -> low.open().isEmpty());
        assertThat(taken).isGreaterThan(ofMillis(2500));
        assertThat(low.ends.getFirst().closeReason).contains("silent");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100_000})
    void pauseOfTwoSecondsAtOneEndOrAMinuteAtBothIsNoDeath(int frames) {
        connectPair();
        low.ends.getFirst().wanted = frames;
        high.port.pause(ofSeconds(2));
        segment.runFor(ofMillis(2001));
        low.ends.getFirst().wanted = 0;
        segment.runFor(ofSeconds(2));
        low.port.pause(ofSeconds(60));
        high.port.pause(ofSeconds(61));
        segment.runFor(ofSeconds(70));
        assertThat(low.ends).singleElement().matches(End::isOpen);
        assertThat(high.ends).singleElement().matches(End::isOpen);
    }

    @Test
    void endThatWasGivenUpLearnsItAsSoonAsItRunsAgain() {
        connectPair();
        high.port.pause(ofSeconds(10));
        segment.runFor(ofMillis(10_010));
        assertThat(low.open()).isEmpty();
        assertThat(high.ends.getFirst().closeReason).contains("given this host up");
        End again = low.dial(HIGH);
        segment.runUntil(ofMillis(10), again::isOpen);
    }

    @ParameterizedTest
    @CsvSource({"9000, 1514, 1500", "9000, 4200, 4144", "9000, 600, 576", "1500, 1464, 1280", "1500, 1434, 1280"})
    void pathWithALowerMtuThanItsHostsCarriesShorterFramesAndIsReported(int mtu, int pathLimit, int used) {
        segment.drop(packet -> packet.frameLength() > pathLimit);
        low = new SimulatedBroker(segment, LOW, mtu, random).listening();
        high = new SimulatedBroker(segment, HIGH, mtu, random).listening();
        try (var log = new Warnings()) {
            awaitOneLink(ofMillis(50));
            low.ends.getFirst().wanted = 1000;
            segment.runUntil(ofMillis(100), () -> high.ends.getFirst().received == 1000);
            segment.runFor(ofSeconds(30));
            assertThat(log.lines()).hasSize(2).allMatch(line -> line.contains("so Weft sends at most " + used + "."));
        }
        assertThat(low.counters.get(Event.RETRANSMIT)).isZero();
    }

    @Test
    void pathThatBeginsToDropLongFramesEndsTheLinkAndTheNextOneWorks() {
        connectPair();
        segment.runFor(ofSeconds(1));
        segment.drop(packet -> packet.frameLength() > 1300);
        low.ends.getFirst().wanted = 100;
        segment.runUntil(ofSeconds(3), () -> low.open().isEmpty());
        assertThat(low.ends.getFirst().closeReason).contains("has begun to drop frames of 1500 bytes");

        low.dial(HIGH).wanted = 100;
        segment.runUntil(ofSeconds(1), () -> high.ends.getLast().received == 100);
    }

    @Test
    void clientFindsABrokerByNameOrAnyBrokerAtAll() {
        var client = new SimulatedBroker(segment, LOW + 9, 1500, random);
        connectPair();
        new SimulatedBroker(segment, HIGH + 1, 1500, random).listening(new FabricListener() {
            @Override
            public LinkHandler onAccept() {
                return new End();
            }

            @Override
            public String name() {
                return "orders";
            }
        });
        End any = client.dial(FabricUrl.parse("omx://eth0"));
        End named = client.dial(FabricUrl.parse("omx://eth0/orders"));
        End unknown = client.dial(FabricUrl.parse("omx://eth0/billing"));

        segment.runUntil(ofMillis(100), () -> any.isOpen() && named.isOpen());
        segment.runUntil(ofSeconds(5), () -> unknown.closeReason != null);

        assertThat(named.link.remote()).isEqualTo("omx://eth0/02:00:00:00:00:0c");
        assertThat(unknown.closeReason).startsWith("No answer from omx://eth0/billing");
    }

    @Test
    void diallingOutlastsARestartOfTheOtherEnd() {
        high = broker(HIGH);
        low = new SimulatedBroker(segment, LOW, 1500, random);
        End first = low.dial(HIGH);
        segment.runUntil(ofSeconds(1), first::isOpen);
        high.port.unplug();
        high = broker(HIGH);
        End second = low.dial(HIGH);
        segment.runUntil(ofMillis(10), second::isOpen);
        assertThat(first.closeReason).contains("has restarted");
    }

    @Test
    void hostThatDoesNotListenRefusesAndNobodyTimesOut() {
        low = new SimulatedBroker(segment, LOW, 1500, random);
        high = new SimulatedBroker(segment, HIGH, 1500, random);
        End refused = low.dial(HIGH);
        End unanswered = low.dial(HIGH + 1);
        segment.runUntil(ofMillis(10), () -> refused.closeReason != null);
        segment.runUntil(ofSeconds(5), () -> unanswered.closeReason != null);
        assertThat(refused.closeReason).contains("refused the link");
        assertThat(unanswered.closeReason).startsWith("No answer from omx://eth0/02:00:00:00:00:0c");

        segment.runFor(ofSeconds(5));
        var types = new HashSet<Integer>();
        segment.drop(packet -> types.add(packet.type()));
        segment.runFor(ofSeconds(5));
        assertThat(types).as("frames once everything is forgotten").containsOnly(Packet.RAW);
    }

    @Test
    void linksBeyondTheLimitAreRefused() {
        connectPair();
        var third = new SimulatedBroker(segment, LOW - 1, 1500, random);
        for (int i = 0; i < Station.MAX_LINKS; i++) {
            third.dial(HIGH);
        }
        segment.runFor(ofSeconds(1));
        assertThat(high.open()).hasSize(Station.MAX_LINKS);
        assertThat(high.counters.get(Event.REFUSED)).isEqualTo(1);
        assertThat(third.ends.getLast().closeReason).contains("refused the link");
    }

    @Test
    void hostsBeyondTheLimitAreNotDialled() {
        low = new SimulatedBroker(segment, LOW, 1500, random);
        for (int i = 0; i <= Endpoint.MAX_PARTNERS; i++) {
            low.dial(HIGH + i);
        }
        segment.runFor(ofSeconds(5));
        assertThat(low.ends.getFirst().closeReason).startsWith("No answer");
        assertThat(low.ends.getLast().closeReason).contains("at most 1024 endpoints");
    }

    private void useSeed(int seed) {
        segment = new SimulatedSegment(seed);
        random = new Random(seed * 7919L);
    }

    private SimulatedBroker broker(long mac) {
        return new SimulatedBroker(segment, mac, 1500, random).listening();
    }

    private void connectPair() {
        low = broker(LOW);
        high = broker(HIGH);
        awaitOneLink(ofMillis(50));
    }

    private void awaitOneLink(Duration limit) {
        segment.runUntil(limit, () -> low.open().size() == 1 && high.open().size() == 1);
    }
}

package dev.weft.fabric.openmx.internal.engine;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.engine.PartnerHandler.Cause;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment.Faults;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointSimulationTest {
    private static final long A = 0x0200_0000_000AL;
    private static final long B = 0x0200_0000_000BL;
    private static final int KEY = 77;
    private static final int FRAGMENT = 1452;
    private static final int[] EDGES = {0, 1, 32, 33, 128, 129, 1451, 1452, 1453, 2904, 2905, 32 * FRAGMENT};
    private static final byte[] NOISE = new byte[64 * 1024];

    static {
        new Random(1).nextBytes(NOISE);
    }

    private SimulatedSegment segment = new SimulatedSegment(1);
    private IntUnaryOperator lengths = number -> FRAGMENT;
    private boolean gapReports = true;
    private int hosts;

    static IntStream seeds() {
        return IntStream.range(0, 60);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void messagesOfEveryClassArriveOnceAndInOrderWhateverTheNetworkDoes(int seed) {
        segment = new SimulatedSegment(seed);
        segment.faults(Faults.random(new Random(seed * 7919L), 0.3));
        gapReports = seed % 3 != 0;
        lengths = number -> EDGES[number % EDGES.length];
        var a = new Host(A, FRAGMENT);
        var b = new Host(B, FRAGMENT);
        a.sendTo(B, 300);
        b.sendTo(A, 300);

        segment.runUntil(ofSeconds(120), () -> a.isDone(300) && b.isDone(300));

        assertThat(segment.dropped()).isPositive();
        assertThat(a.counters.get(Event.RETRANSMIT)).isPositive();
        assertThat(a.counters.get(Event.MALFORMED) + b.counters.get(Event.MALFORMED))
                .isZero();
        assertThat(a.breaks).isEmpty();
        assertThat(b.breaks).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void sequenceNumbersWrapUnderFaults(boolean gapReports) {
        this.gapReports = gapReports;
        segment.faults(new Faults(0.05, 0.02, 0.02, ofMillis(1)));
        lengths = number -> number % 200;
        var a = new Host(A, FRAGMENT);
        var b = new Host(B, FRAGMENT);
        int count = 3 * Seqnum.RANGE;
        a.sendTo(B, count);
        segment.runUntil(ofSeconds(120), () -> b.isDone(count) && a.isDone(0));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void restartsEndTheOldSessionAndNeverMixItWithTheNew(int seed) {
        var random = new Random(seed * 7919L);
        segment = new SimulatedSegment(seed);
        segment.faults(Faults.random(random, 0.2));
        lengths = number -> EDGES[number % 10];
        var a = new Host(A, FRAGMENT);
        var b = new Host(B, FRAGMENT);
        a.sendTo(B, Integer.MAX_VALUE);
        segment.runUntil(ofSeconds(10), () -> a.sent > 1100);
        for (int restarts = 0; restarts < 4; restarts++) {
            b.port.unplug();
            b = new Host(B, FRAGMENT);
            b.sendTo(A, 100);
            segment.runFor(ofMillis(random.nextInt(30)).dividedBy(random.nextInt(1, 300)));
            a.sendTo(B, 100);
        }
        Host last = b;
        segment.runUntil(ofSeconds(10), () -> {
            a.sendTo(B, 100);
            last.sendTo(A, 100);
            return a.isDone(100) && last.isDone(100);
        });
        assertThat(a.breaks).hasSizeBetween(1, 12).containsOnly(Cause.SESSION_ENDED);
    }

    @Test
    void lateRequestOfAnEarlierSessionDoesNotEndThePresentOne() {
        var requests = new ArrayList<Packet>();
        segment.drop(packet -> requests.add(packet));
        var earlier = new Host(B, FRAGMENT);
        earlier.sendTo(A, 1);
        segment.runFor(ofMillis(1));
        earlier.port.unplug();
        segment.drop(packet -> false);
        var a = new Host(A, FRAGMENT);
        var b = new Host(B, FRAGMENT);
        a.sendTo(B, 10);
        segment.runUntil(ofSeconds(1), () -> b.isDone(10));

        a.onFrame(requests.getFirst(), 0);
        segment.runFor(ofSeconds(1));

        assertThat(a.breaks).isEmpty();
        assertThat(b.received).isEqualTo(10);
    }

    @Test
    void sessionBitsAreNotGivenToTwoRemoteSessions() {
        var a = new Host(A, FRAGMENT);
        var offered = new ArrayList<String>();
        segment.drop(packet -> {
            var connect = new ConnectPacket();
            connect.wrap(packet);
            if (packet.source() == A && connect.isReply()) {
                offered.add(connect.senderSession() + " " + connect.startSeqnum());
            }
            return packet.source() == A;
        });
        for (int i = 0; i < 10; i++) {
            var b = new Host(B, FRAGMENT);
            b.sendTo(A, 1);
            segment.runFor(ofMillis(1));
            b.port.unplug();
        }
        assertThat(offered).hasSize(10).doesNotHaveDuplicates();
        assertThat(a.breaks).hasSize(2);
    }

    @Test
    void lossCostsLittleMoreThanTheLostFramesAndNoLongWait() {
        var a = new Host(A, FRAGMENT);
        var b = new Host(B, FRAGMENT);
        a.sendTo(B, 1);
        segment.runUntil(ofSeconds(1), () -> b.isDone(1));
        segment.faults(Faults.loss(0.02));
        a.sendTo(B, 35_000);

        segment.runUntil(ofMillis(200), () -> b.isDone(35_000));

        assertThat(a.counters.get(Event.RETRANSMIT)).isBetween(600L, 900L);
    }

    @Test
    void pausedReceiverDrawsAFewProbesAndItsRingIsNotOverrun() {
        var a = new Host(A, FRAGMENT);
        var b = new Host(B, FRAGMENT);
        a.sendTo(B, 20_000);
        segment.runUntil(ofSeconds(1), () -> b.received > 1000);
        b.port.pause(ofSeconds(1));

        segment.runUntil(ofSeconds(2), () -> b.isDone(20_000));

        assertThat(a.counters.get(Event.RETRANSMIT)).isBetween(1L, 25L);
        assertThat(b.port.longestInbox()).isLessThan(Receiver.EARLY_RANGE + 25);
        assertThat(segment.sent()).as("frames, acks included").isLessThan(20_300);
    }

    @Test
    void partnerThatIsNotWeftGetsNoGapReportAndEverythingAgain() {
        gapReports = false;
        var a = new Host(A, FRAGMENT);
        var b = new Host(B, FRAGMENT);
        var seqnums = new ArrayList<Integer>();
        segment.drop(packet -> {
            if (packet.type() == Packet.TRUC) {
                var ack = new AckPacket();
                ack.wrap(packet);
                assertThat(ack.isGapReport()).isFalse();
            }
            if (packet.type() != Packet.MEDIUM) {
                return false;
            }
            var message = new MessagePacket();
            message.wrap(packet);
            seqnums.add(message.seqnum());
            return seqnums.size() == 2;
        });
        a.sendTo(B, 4);
        segment.runUntil(ofSeconds(1), () -> b.isDone(4));
        assertThat(seqnums).containsExactly(1, 2, 3, 4, 2, 3, 4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void messageCutToAnotherFragmentSizeIsNeverDelivered(boolean senderHasTheLarger) {
        lengths = number -> number == 0 ? 1000 : 9000;
        var a = new Host(A, senderHasTheLarger ? 8192 : FRAGMENT);
        var b = new Host(B, senderHasTheLarger ? FRAGMENT : 8192);
        a.sendTo(B, 2);
        segment.runFor(ofSeconds(2));
        assertThat(b.received).isEqualTo(1);
        assertThat(b.counters.get(Event.MALFORMED)).isPositive();
    }

    @Test
    void connectToAClosedEndpointOrWithAnotherKeyFails() {
        var a = new Host(A, FRAGMENT);
        new Host(B, FRAGMENT, KEY + 1);
        a.endpoint.connect(B, 9);
        segment.runFor(ofMillis(1));
        a.endpoint.connect(B, 0);
        segment.runFor(ofMillis(1));
        assertThat(a.breaks).containsExactly(Cause.ENDPOINT_CLOSED, Cause.BAD_KEY);
    }

    /** Sends a known series in each session, and checks that what arrives is that series from one single session. */
    private final class Host implements SimulatedSegment.Host, PartnerHandler {
        final SimulatedSegment.Port port = segment.newPort();
        final FabricCounters counters = new FabricCounters();
        final List<Cause> breaks = new ArrayList<>();
        final UnsafeBuffer source = new UnsafeBuffer(NOISE);
        final Random random = new Random(++hosts);
        final Endpoint endpoint;
        Partner partner;
        int ownTag;
        int partnersTag;
        int wanted;
        int sent;
        int received;

        Host(long mac, int fragmentLength) {
            this(mac, fragmentLength, KEY);
        }

        Host(long mac, int fragmentLength, int key) {
            var settings = new Endpoint.Settings(mac, 0, key, fragmentLength);
            endpoint = new Endpoint(settings, port, counters, random::nextInt, this::onPartner);
            port.plug(this);
        }

        void sendTo(long mac, int total) {
            if (partner == null || wanted != total) {
                endpoint.connect(mac, 0);
                wanted = total;
                port.wake();
            }
        }

        boolean isDone(int expected) {
            return received >= expected && sent >= wanted && partner != null && partner.isDrained();
        }

        PartnerHandler onPartner(Partner partner) {
            this.partner = partner;
            if (gapReports) {
                partner.useGapReports();
            }
            ownTag = random.nextInt();
            sent = 0;
            received = 0;
            return this;
        }

        @Override
        public void onFrame(Packet packet, long nowNs) {
            if (packet.destination() == endpoint.settings().mac()) {
                endpoint.onPacket(packet, nowNs);
            }
        }

        @Override
        public long run(long nowNs) {
            while (partner != null
                    && sent < wanted
                    && partner.send((long) ownTag << 32 | sent, source, sent % 9973, lengths.applyAsInt(sent))) {
                sent++;
            }
            endpoint.onTime(nowNs);
            return endpoint.idleLimitNs(nowNs);
        }

        @Override
        public void onMessage(long match, DirectBuffer buffer, int offset, int length) {
            if (received == 0) {
                partnersTag = (int) (match >>> 32);
            }
            byte[] bytes = new byte[length];
            buffer.getBytes(offset, bytes);
            int start = received % 9973;
            if (match != ((long) partnersTag << 32 | received)
                    || !Arrays.equals(bytes, 0, length, NOISE, start, start + lengths.applyAsInt(received))) {
                throw new AssertionError("Message " + received + " is wrong; its match is " + Long.toHexString(match));
            }
            received++;
        }

        @Override
        public void onBroken(Cause cause) {
            breaks.add(cause);
            partner = null;
        }
    }
}

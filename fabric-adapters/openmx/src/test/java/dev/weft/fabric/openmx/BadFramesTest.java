package dev.weft.fabric.openmx;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.SimulatedBroker.End;
import dev.weft.fabric.openmx.internal.engine.Discovery;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.engine.RecordingSink;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment.Faults;
import dev.weft.fabric.openmx.internal.wire.Announcement;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.Mac;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seal;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadFramesTest {
    private static final long LOW = 0x0200_0000_000AL;
    private static final long HIGH = 0x0200_0000_000BL;
    private static final long STRANGER = 0x0200_0001_0000L;

    private final SimulatedSegment segment = new SimulatedSegment(1);
    private final Random random = new Random(1);
    private final UnsafeBuffer scratch = new UnsafeBuffer(new byte[64]);
    private final SimulatedBroker high = new SimulatedBroker(segment, HIGH, 1500, random);

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void damagedFramesAreSentAgainAndTheLinkDeliversEveryByte(int seed) {
        var damage = new Random(seed);
        segment.drop(packet -> {
            if (damage.nextInt(10) == 0) {
                byte[] frame = packet.buffer().byteArray();
                frame[damage.nextInt(damage.nextBoolean() ? 60 : frame.length)] ^= (byte) damage.nextInt(1, 256);
            }
            return false;
        });
        high.listening();
        var low = new SimulatedBroker(segment, LOW, 1500, random).listening();
        segment.runUntil(
                ofSeconds(2), () -> low.open().size() == 1 && high.open().size() == 1);
        End near = low.open().getFirst();
        End far = high.open().getFirst();
        near.wanted = 5000;
        far.wanted = 5000;

        segment.runUntil(ofSeconds(10), () -> near.received == 5000 && far.received == 5000);

        assertThat(high.counters.get(Event.DAMAGED)).isGreaterThan(300);
        assertThat(low.counters.get(Event.RETRANSMIT)).isGreaterThan(300);
    }

    /** Each frame lies in an array of its own length, so reading past its end throws. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void mangledCopiesAreCountedAndHarmNoLink(int seed) {
        var damage = new Random(seed);
        var seen = new ArrayList<byte[]>();
        high.listening();
        var low = new SimulatedBroker(segment, LOW, 1500, random).listening();
        segment.faults(Faults.loss(0.05));
        segment.drop(packet -> {
            if (packet.source() == LOW) {
                seen.add(packet.buffer().byteArray());
            }
            return false;
        });
        for (int round = 0; round < 40; round++) {
            low.dial(HIGH).wanted = 30;
            segment.runFor(ofMillis(200));
            for (int i = 0; i < 1000; i++) {
                byte[] original = seen.get(seen.size() - 1 - damage.nextInt(Math.min(seen.size(), 100)));
                byte[] frame = Arrays.copyOf(original, i % 4 == 0 ? damage.nextInt(64) : original.length);
                for (int flips = damage.nextInt(4); flips > 0 && frame.length > 0; flips--) {
                    frame[damage.nextInt(Math.min(frame.length, 60))] += (byte) damage.nextInt(-2, 200);
                }
                high.onFrame(RecordingSink.view(new Packet(), frame), segment.nowNs());
            }
        }
        segment.runFor(ofSeconds(10));
        assertThat(high.open()).hasSize(41);
        assertThat(high.open().stream().mapToInt(end -> end.received).sum()).isEqualTo(40 * 30);
        assertThat(high.counters.get(Event.MALFORMED)).isGreaterThan(1000);
        assertThat(high.counters.get(Event.DAMAGED)).isGreaterThan(1000);
    }

    @Test
    void framesForOthersAndFromItselfDrawNoAnswer() {
        high.onFrame(connectRequest(HIGH + 1, STRANGER), 0);
        high.onFrame(connectRequest(Mac.BROADCAST, STRANGER), 0);
        high.onFrame(connectRequest(HIGH, HIGH), 0);
        assertThat(segment.sent()).isZero();
        high.onFrame(connectRequest(HIGH, STRANGER), 0);
        assertThat(segment.sent()).isEqualTo(1);
    }

    @Test
    void partnersBeyondTheLimitAreRefusedUntilSilentOnesAreForgotten() {
        high.listening();
        for (int i = 0; i < Endpoint.MAX_PARTNERS + 5; i++) {
            high.onFrame(connectRequest(HIGH, STRANGER + i), 0);
        }
        assertThat(high.counters.get(Event.REFUSED)).isEqualTo(5);
        segment.runFor(ofSeconds(2));
        End end = new SimulatedBroker(segment, LOW, 1500, random).dial(HIGH);
        segment.runUntil(ofSeconds(3), end::isOpen);
    }

    @Test
    void announcersBeyondTheLimitAreRefusedUntilOldOnesAreForgotten() {
        high.listening();
        for (int i = 0; i < Discovery.MAX_PEERS + 5; i++) {
            high.onFrame(announcement(STRANGER + i), segment.nowNs());
        }
        assertThat(high.counters.get(Event.REFUSED)).isEqualTo(5);
        segment.runFor(ofSeconds(300));
        high.onFrame(announcement(LOW), segment.nowNs());
        assertThat(high.counters.get(Event.REFUSED)).isEqualTo(5);
    }

    private Packet announcement(long mac) {
        var announcement = new Announcement();
        announcement.begin(scratch, Mac.BROADCAST, mac, 0, Packet.RAW);
        announcement.nicId(mac);
        return announcement;
    }

    private Packet connectRequest(long destination, long source) {
        var request = new ConnectPacket();
        request.begin(scratch, destination, source, 0, Packet.CONNECT);
        request.destinationEndpoint(Station.FIRST_BROKER_ENDPOINT);
        request.sourceEndpoint(Station.FIRST_BROKER_ENDPOINT);
        request.request(Station.KEY);
        request.sizes(Sizes.forMtu(1500));
        new Seal().apply(request);
        return request;
    }
}

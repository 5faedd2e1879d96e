package dev.weft.fabric.openmx;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import org.agrona.DirectBuffer;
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

    /** Each frame lies in an array of its own length, so reading past its end throws. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void damagedFramesAreCountedAndTheStationGoesOnServingNewSessions(int seed) {
        var damage = new Random(seed);
        var seen = new ArrayList<byte[]>();
        high.station.listen(Sink::new);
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
                high.onFrame(RecordingSink.view(new Packet(), frame), 0);
            }
        }
        segment.runFor(ofSeconds(10));
        // A damaged seqnum that is well formed takes a real message's place, so that one session is past trusting.
        low.port.unplug();
        End sameHost = new SimulatedBroker(segment, LOW, 1500, random).dial(HIGH);
        End otherHost = new SimulatedBroker(segment, STRANGER, 1500, random).dial(HIGH);
        segment.runUntil(ofSeconds(2), () -> sameHost.isOpen() && otherHost.isOpen());
        assertThat(high.counters.get(Event.MALFORMED)).isGreaterThan(1000);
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
            high.onFrame(announcement(STRANGER + i), 0);
        }
        assertThat(high.counters.get(Event.REFUSED)).isEqualTo(5);
        high.onFrame(announcement(LOW), ofSeconds(300).toNanos());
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
        request.destinationEndpoint(Station.ENDPOINT);
        request.sourceEndpoint(Station.ENDPOINT);
        request.request(Station.KEY);
        return request;
    }

    /** Takes any frame of a legal length, since nothing but the Ethernet checksum guards a payload. */
    private static final class Sink implements LinkHandler {
        @Override
        public void onOpen(Link link) {}

        @Override
        public void onFrame(DirectBuffer buffer, int offset, int length) {
            assertThat(length).isBetween(1, Link.MAX_FRAME_LENGTH);
            buffer.boundsCheck(offset, length);
        }

        @Override
        public void onClosed(String reason) {}
    }
}

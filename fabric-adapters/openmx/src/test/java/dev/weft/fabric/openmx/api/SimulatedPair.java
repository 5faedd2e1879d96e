package dev.weft.fabric.openmx.api;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.openmx.api.MxRequest.State;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** What tests of two endpoints on a simulated segment share. */
abstract class SimulatedPair {
    static final long A = 0x0200_0000_000AL;
    static final long B = 0x0200_0000_000BL;

    final SimulatedSegment segment = new SimulatedSegment(1);
    SimulatedEndpoint a;
    SimulatedEndpoint b;
    Session toB;

    private final Random random = new Random(1);

    SimulatedEndpoint endpoint(long mac, int mtu, MxOptions options) {
        return new SimulatedEndpoint(segment, mac, mtu, options, random, Seqnum.FIRST);
    }

    void connect() {
        connect(1500, 1500, SimulatedEndpoint.DEFAULTS);
    }

    void connect(int mtuOfA, int mtuOfB, MxOptions options) {
        a = endpoint(A, mtuOfA, options);
        b = endpoint(B, mtuOfB, options);
        toB = a.connect(b);
        segment.runFor(ofSeconds(1));
        assertThat(toB.isConnected()).isTrue();
    }

    /** Returns how long it took. */
    Duration settle(MxRequest request) {
        return segment.runUntil(ofSeconds(100), () -> request.state() != State.PENDING);
    }

    /** Sends numbered messages from a to b, checks them, and returns how long it took. */
    Duration transfer(int count, int length) {
        List<MxRequest> receives = new ArrayList<>();
        MxRequest lastSend = null;
        for (int i = 0; i < count; i++) {
            receives.add(b.receive(0, 0, ByteBuffer.allocate(length)));
            lastSend = a.send(toB, i, length);
        }
        Duration taken = settle(receives.getLast());
        settle(lastSend);
        for (int i = 0; i < count; i++) {
            assertDelivered(receives.get(i), i, length);
        }
        return taken;
    }

    static void assertDelivered(MxRequest receive, long match, int length) {
        assertThat(receive.outcome()).isTrue();
        assertThat(receive.match()).isEqualTo(match);
        assertThat(ByteBuffer.wrap(receive.bytes.byteArray(), 0, receive.length()))
                .isEqualTo(SimulatedEndpoint.content(match, length));
    }
}

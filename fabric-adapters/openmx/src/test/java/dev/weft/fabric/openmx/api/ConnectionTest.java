package dev.weft.fabric.openmx.api;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest extends SimulatedPair {
    private static final MxOptions DEFAULTS = SimulatedEndpoint.DEFAULTS;

    @Test
    void closedEndpointAndWrongKeyAreNamed() {
        a = endpoint(A, 1500, DEFAULTS);
        b = endpoint(B, 1500, DEFAULTS.key(77));
        Session closed = a.mailbox.connect(B, 9, 77);
        Session wrongKey = a.mailbox.connect(B, 0, 78);
        segment.runFor(ofMillis(1));
        assertThat(closed.failure().orElseThrow()).startsWith("No program has endpoint 9 at 02:00:00:00:00:0b open.");
        assertThat(wrongKey.failure().orElseThrow()).startsWith("The key is not that of endpoint 0");
    }

    @Test
    void oneKeyIsEnoughForBothDirections() {
        a = endpoint(A, 1500, DEFAULTS.key(1));
        b = endpoint(B, 1500, DEFAULTS.key(2));
        toB = a.mailbox.connect(B, 0, 2);
        transfer(1, 100_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 100_000})
    void restartFailsWhatWaitsAndANewConnectionWorks(int length) {
        connect();
        b.port.pause(ofMillis(length < 100 ? 100 : 0));
        MxRequest send = a.send(toB, 1, length);
        segment.runFor(ofMillis(50));
        b.port.unplug();
        b = endpoint(B, 1500, DEFAULTS);

        assertThat(settle(send)).isLessThan(ofMillis(1100));

        assertThatThrownBy(send::outcome).hasMessageContaining("has restarted");
        assertThatThrownBy(() -> a.send(toB, 1, 1)).hasMessageContaining("has restarted");
        toB = a.connect(b);
        transfer(3, length);
    }

    @Test
    void silentPartnerIsGivenUpOnlyWhenSomethingWaitsForIt() {
        connect(1500, 1500, DEFAULTS.patience(ofSeconds(5)));
        b.port.unplug();
        segment.runFor(ofSeconds(100));
        assertThat(toB.failure()).isEmpty();

        MxRequest send = a.send(toB, 1, 1);

        assertThat(settle(send)).isBetween(ofSeconds(5), ofSeconds(6));
        assertThatThrownBy(send::outcome)
                .hasMessageStartingWith("No answer from endpoint 0 at 02:00:00:00:00:0b for 5 s");
    }

    @Test
    void whatWasAcknowledgedOutlastsABreakAndAnOfferThatIsLostFailsItsReceive() {
        connect();
        a.send(toB, 1, 100_000);
        settle(a.send(toB, 2, 10));
        b.connect(a).close();

        assertThatThrownBy(b.receive(0, 0, ByteBuffer.allocate(100_000))::outcome)
                .hasMessageContaining("was closed");
        assertDelivered(b.receive(0, 0, ByteBuffer.allocate(10)), 2, 10);
    }

    @Test
    void lateRequestOfAnEarlierSessionDoesNotEndThePresentOne() {
        var requests = new ArrayList<Packet>();
        segment.drop(packet -> packet.type() == Packet.CONNECT && requests.add(packet));
        SimulatedEndpoint earlier = endpoint(B, 1500, DEFAULTS);
        earlier.mailbox.connect(A, 0, 0);
        segment.runFor(ofMillis(1));
        earlier.port.unplug();
        segment.drop(packet -> false);
        connect();

        a.onFrame(requests.getFirst(), segment.nowNs());
        segment.runFor(ofSeconds(1));

        transfer(10, 10);
    }

    @Test
    void sessionBitsAreNotGivenToTwoRemoteSessions() {
        a = endpoint(A, 1500, DEFAULTS);
        var offered = new ArrayList<String>();
        segment.drop(packet -> {
            var connect = new ConnectPacket();
            connect.wrap(packet);
            if (packet.source() == A && packet.type() == Packet.CONNECT && connect.isReply()) {
                offered.add(connect.senderSession() + " " + connect.startSeqnum());
            }
            return packet.source() == A;
        });
        for (int i = 0; i < 10; i++) {
            b = endpoint(B, 1500, DEFAULTS);
            b.connect(a);
            segment.runFor(ofMillis(1));
            b.port.unplug();
        }
        assertThat(offered).hasSize(10).doesNotHaveDuplicates();
    }

    @Test
    void deadPartnersMakeRoomWhenTheTableIsFull() {
        connect(1500, 1500, DEFAULTS.patience(ofSeconds(2)));
        for (int i = 1; i < Endpoint.MAX_PARTNERS; i++) {
            SimulatedEndpoint visitor = endpoint(B + i, 1500, DEFAULTS);
            visitor.connect(a);
            segment.runFor(ofMillis(1));
            visitor.port.unplug();
        }
        Session late = endpoint(B + Endpoint.MAX_PARTNERS, 1500, DEFAULTS).connect(a);

        segment.runUntil(ofSeconds(4), late::isConnected);

        assertThat(a.count(Event.REFUSED)).isPositive();
        transfer(1, 1);
    }
}

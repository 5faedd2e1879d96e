package dev.weft.fabric.openmx.internal.socket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.Poller;
import dev.weft.fabric.openmx.Veth;
import dev.weft.fabric.openmx.Warnings;
import dev.weft.fabric.openmx.internal.engine.FrameSink;
import dev.weft.fabric.openmx.internal.wire.Mac;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.PullAnswerPacket;
import dev.weft.fabric.tck.Await;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the kernel puts into an endpoint's rings, and what it takes from its socket. */
@Timeout(120)
class AttachmentTest {
    private static final long LEFT = Mac.parse(Veth.LEFT_MAC).orElseThrow();
    private static final long RIGHT = Mac.parse(Veth.RIGHT_MAC).orElseThrow();
    private static final int LABEL = 64;
    private static final int FRAME_LENGTH = 128;

    private final List<AutoCloseable> resources = new ArrayList<>();
    private Libc libc;
    private int probeFd;

    @BeforeEach
    void makeVeth() {
        resources.add(new Veth());
        libc = Sockets.loadLibc();
        probeFd = Sockets.openUnix(libc, "left");
        resources.add(() -> Libc.close(probeFd));
    }

    @AfterEach
    void closeAll() {
        CloseHelper.closeAll(resources.reversed());
    }

    @Test
    void ringHoldsNothingForOtherHostsOrOtherOpenEndpoints() {
        Veth.run("ip link set right promisc on");
        Attachment high = attach("right", 31);
        Attachment low = attach("right", 2);
        high.lookAround();
        Tap wire = tap("left");

        wire.send(frame("another host", RIGHT + 1, Packet.TINY, Map.of(17, 2)));
        wire.send(frame("another host's query", RIGHT + (1L << 32), Packet.HOST_QUERY, Map.of()));
        wire.send(frame("broadcast message", Mac.BROADCAST, Packet.TINY, Map.of(17, 2)));
        wire.send(frame("another protocol", RIGHT, Packet.TINY, Map.of(13, 0xDE, 17, 2)));
        wire.send(inVlan(frame("another VLAN", RIGHT, Packet.TINY, Map.of(17, 2))));
        for (int endpoint : List.of(2, 7, 31, 34)) {
            int puller = PullAnswerPacket.magicOf(endpoint, 0) & 0xFF;
            wire.send(frame("message " + endpoint, RIGHT, Packet.TINY, Map.of(17, endpoint)));
            wire.send(frame("nack " + endpoint, RIGHT, Packet.NACK_LIB, Map.of(25, endpoint)));
            wire.send(frame("reply " + endpoint, RIGHT, Packet.PULL_REPLY, Map.of(31, puller)));
        }
        wire.send(frame("query", RIGHT, Packet.HOST_QUERY, Map.of()));
        wire.send(frame("announcement", Mac.BROADCAST, Packet.RAW, Map.of()));

        assertHolds(low.ring(), "message 2", "nack 2", "reply 2", "query", "announcement");
        assertHolds(
                high.ring(), "message 7", "message 31", "nack 31", "reply 31", "message 34", "query", "announcement");
        assertHolds(low.neighboursRing());
        assertHolds(high.neighboursRing());
    }

    /** The kernel shows such a frame to the sockets of both devices, as it does those of a VLAN that has a device. */
    @Test
    void ringHoldsNothingForADeviceOnTopOfItsInterface() {
        Veth.run("ip link add link right name upper address " + Mac.format(RIGHT + 1) + " up type macvlan");
        Attachment lower = attach("right", 31);
        Attachment upper = attach("upper", 31);
        Tap wire = tap("left");

        wire.send(frame("upper", RIGHT + 1, Packet.RAW, Map.of()));
        wire.send(frame("lower", RIGHT, Packet.RAW, Map.of()));

        assertHolds(upper.ring(), "upper");
        assertHolds(lower.ring(), "lower");
    }

    /** A macvlan hands a frame for its own address back, as does a switch port in hairpin mode. */
    @Test
    void frameFromANeighbourArrivesOnceEvenIfTheNetworkReturnsIt() {
        attach("right", 31);
        Attachment low = attach("right", 2);
        byte[] frame = frame("neighbour", RIGHT, Packet.TINY, Map.of(11, (int) RIGHT & 0xFF, 17, 2));
        Tap wire = tap("left");

        Tap neighbour = tap("right");
        neighbour.send(frame("leaving", LEFT, Packet.TINY, Map.of(17, 2)));
        neighbour.send(frame);
        wire.send(frame);
        wire.send(frame("stranger", RIGHT, Packet.TINY, Map.of(17, 2)));

        assertHolds(low.neighboursRing(), "neighbour");
        assertHolds(low.ring(), "stranger");
    }

    @Test
    void framesThatAFullSocketRefusesLeaveLaterUnchanged() {
        Veth.run("tc qdisc add dev left root tbf rate 20mbit burst 32k limit 32m");
        Attachment left = attach("left", 0);
        FrameSink sink = left.place().sink();
        Tap right = tap("right");
        var header = new UnsafeBuffer(new byte[64]);
        var payload = new UnsafeBuffer(ByteBuffer.allocateDirect(1000));
        var message = new MessagePacket();
        message.begin(header, RIGHT, LEFT, 0, Packet.MEDIUM);

        int sent = 0;
        while (sent < 20_000 && sink.hasRoom(1)) {
            payload.putInt(996, sent++);
            sink.send(header, message.headerLength(), payload, 0, payload.capacity());
            sink.flush();
        }
        assertThat(sent).as("frames until the socket was full").isLessThan(20_000);
        try (var poller = new Poller()) {
            long deadlineNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
            left.prepareToSleep(poller);
            poller.sleep(TimeUnit.SECONDS.toNanos(31));
            assertThat(deadlineNs - System.nanoTime()).as("woken by room").isPositive();
        }

        var arrived = new ArrayList<Integer>();
        int expected = sent;
        Await.until(() -> {
            sink.flush();
            right.receive().forEach(frame -> arrived.add(new UnsafeBuffer(frame).getInt(frame.length - Integer.BYTES)));
            assertThat(arrived.size()).isEqualTo(expected);
        });
        assertThat(arrived.stream().sorted().toList())
                .isEqualTo(IntStream.range(0, sent).boxed().toList());
    }

    @Test
    void framesTooLongForALoweredMtuAreReportedOnceThoughShortOnesLeaveInBetween() {
        Veth.run("ip link set left mtu 4000");
        FrameSink sink = attach("left", 0).place().sink();
        Veth.run("ip link set left mtu 600");
        var header = new UnsafeBuffer(new byte[64]);
        var payload = new UnsafeBuffer(new byte[1000]);
        var message = new MessagePacket();
        message.begin(header, RIGHT, LEFT, 0, Packet.MEDIUM);

        try (var log = new Warnings()) {
            for (int length : List.of(1000, 10, 1000, 10, 1000)) {
                sink.send(header, message.headerLength(), payload, 0, length);
                sink.flush();
            }
            assertThat(log.lines()).singleElement().asString().startsWith("Cannot send on 'left'");
        }
    }

    @Test
    void oneEndpointOfAnInterfaceSendsThroughXdpUntilSomebodyShapesWhatLeaves() {
        Attachment first = attach("left", 0);
        Attachment second = attach("left", 1);
        Attachment right = attach("right", 2);
        assertThat(first.transmitter().obstacle()).isEmpty();
        assertThat(second.transmitter().isTakenByAnother()).isTrue();
        send(first, frame("by XDP", RIGHT, Packet.TINY, Map.of(17, 2)));
        send(first, frame("to a neighbour", LEFT, Packet.TINY, Map.of(17, 1)));

        Veth.run("tc qdisc add dev left root tbf rate 20mbit burst 32k limit 32m");
        first.lookAround();
        send(first, frame("shaped", RIGHT, Packet.TINY, Map.of(17, 2)));

        assertThat(first.transmitter().obstacle()).contains("tbf");
        assertHolds(right.ring(), "by XDP", "shaped");
        assertHolds(second.neighboursRing(), "to a neighbour");
        assertThat(Veth.run("tc -s qdisc show dev left")).containsPattern("Sent [1-9]");

        Veth.run("tc qdisc delete dev left root");
        Await.until(() -> {
            first.lookAround();
            assertThat(first.transmitter().obstacle()).isEmpty();
        });
    }

    @Test
    void xdpIsTakenUpAgainWhenTheInterfaceComesBack() {
        Attachment left = attach("left", 0);
        Veth.run("ip link set left down");
        send(left, frame("lost", RIGHT, Packet.TINY, Map.of(17, 2)));
        assertThat(left.transmitter().obstacle()).contains("down");

        Veth.run("ip link set left up");

        Await.until(() -> {
            left.lookAround();
            assertThat(left.transmitter().obstacle()).isEmpty();
        });
    }

    private static void send(Attachment from, byte[] frame) {
        var bytes = new UnsafeBuffer(frame);
        from.transmitter().send(bytes, frame.length, bytes, 0, 0);
        from.transmitter().flush();
    }

    private static void assertHolds(ReceiveRing ring, String... labels) {
        var found = new ArrayList<String>();
        Await.until(() -> {
            for (byte[] frame : Tap.drain(ring)) {
                found.add(new String(frame, LABEL, frame.length - LABEL, StandardCharsets.US_ASCII).trim());
            }
            assertThat(found).hasSizeGreaterThanOrEqualTo(labels.length);
        });
        assertThat(found).containsExactlyInAnyOrder(labels);
    }

    /** A frame from the left end, with some bytes set by their offset. */
    private static byte[] frame(String label, long destination, int type, Map<Integer, Integer> bytes) {
        var buffer = new UnsafeBuffer(new byte[FRAME_LENGTH]);
        new Packet().begin(buffer, destination, LEFT, 0, type);
        buffer.putStringWithoutLengthAscii(LABEL, label);
        bytes.forEach((offset, value) -> buffer.putByte(offset, value.byteValue()));
        return buffer.byteArray();
    }

    private static byte[] inVlan(byte[] frame) {
        return ByteBuffer.allocate(frame.length + Integer.BYTES)
                .put(frame, 0, 12)
                .putInt(0x8100_0005)
                .put(frame, 12, frame.length - 12)
                .array();
    }

    private Attachment attach(String name, int endpoint) {
        var attachment = new Attachment(libc, probeFd, Nic.find(libc, probeFd, name), List.of(endpoint));
        resources.add(attachment);
        return attachment;
    }

    private Tap tap(String name) {
        var tap = new Tap(name);
        resources.add(tap);
        return tap;
    }
}

package dev.weft.fabric.openmx;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkFigures;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.openmx.SimulatedBroker.End;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.socket.Tap;
import dev.weft.fabric.openmx.internal.wire.Mac;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.FabricContract;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Probe;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class OpenMxSocketTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @AutoClose
    private final Rig rig = new Rig();

    @BeforeEach
    void makeVeth() {
        rig.add(new Veth());
    }

    @Test
    void fiftyMegabytesCrossEachWayWithTwoPercentOfFramesDropped() {
        filterBothEnds("numgen random mod 100 < 2 counter drop");
        Node left = rig.node();
        Node right = rig.node();
        exchange(left, right, 32_000);
        assertThat(rig.filterCounts()).hasSize(2).allMatch(dropped -> dropped > 300);
        assertThat(left.count(Event.RETRANSMIT)).isGreaterThan(300);
        assertThat(left.count(Event.MALFORMED) + right.count(Event.MALFORMED)).isZero();
    }

    @Test
    void figuresOfALinkShowItsLossesAndItsShrunkenWindow() {
        Node left = rig.node();
        Node right = rig.node();
        right.listen(Veth.RIGHT);
        Probe near = left.connect(Veth.LEFT_TO_RIGHT).awaitOpen();
        Rig.exchange(near, right.accepted(0), 1_000);
        LinkFigures before = figures(left, near);

        rig.filter(List.of("right"), "numgen random mod 100 < 20 drop");
        Rig.exchange(near, right.accepted(0), 1_000);
        left.pause();

        LinkFigures after = figures(left, near);
        assertThat(after.retransmits()).isEqualTo(left.count(Event.RETRANSMIT));
        assertThat((after.retransmits() - before.retransmits()) / (double) (after.packets() - before.packets()))
                .isBetween(0.1, 0.9);
        assertThat(after.windowBytes()).isPositive().isLessThan(before.windowBytes());
    }

    @Test
    void framesThatFindTheRingFullAreCountedOnce() {
        Fabrics fabrics = rig.fabrics();
        fabrics.listen(Veth.RIGHT, End::new);
        FabricCounters counters = fabrics.counters().get("omx");
        Tap wire = rig.add(new Tap("left"));
        var nonsense = new UnsafeBuffer(new byte[64]);
        long right = Mac.parse(Veth.RIGHT_MAC).orElseThrow();
        new Packet().begin(nonsense, right, Mac.BROADCAST, 0, Packet.HOST_QUERY);

        for (int round = 1; round <= 2; round++) {
            long sent = round * 3_000L;
            for (int i = 0; i < 3_000; i++) {
                wire.send(nonsense.byteArray());
            }
            rig.pollUntil(() -> counters.get(Event.MALFORMED) + counters.get(Event.RING_DROP) == sent);
        }

        assertThat(counters.get(Event.RING_DROP)).isBetween(1_000L, 2 * (3_000L - Endpoint.RING_FRAMES));
    }

    @Test
    void noFrameIsShorterThanSixtyBytes() {
        // The filter measures from the end of the Ethernet header.
        filterBothEnds("meta length < 46 counter", "meta length 46 counter");
        exchange(rig.node(), rig.node(), 100);
        List<Long> counts = rig.filterCounts();
        assertThat(List.of(counts.get(0), counts.get(2))).containsOnly(0L);
        assertThat(List.of(counts.get(1), counts.get(3))).allMatch(padded -> padded > 0);
    }

    @Test
    void endsWithDifferentMtusAgreeOnTheSmallerAndTheLargerSaysSoOnce() {
        Veth.run("ip link set left mtu 9000");
        Warnings log = rig.add(new Warnings());
        Node left = rig.node();
        left.listen(Veth.LEFT);
        for (int client = 0; client < 2; client++) {
            Rig.exchange(rig.node().connect(Veth.RIGHT).awaitOpen(), left.accepted(client), 2_000);
        }
        assertThat(log.lines())
                .singleElement()
                .asString()
                .contains(Veth.RIGHT_MAC, "lower MTU", "at most 1500 bytes instead of 8240");
    }

    @Test
    void jumboFramesAreUsedWhereBothEndsHaveThem() {
        Veth.run("ip link set left mtu 9000");
        Veth.run("ip link set right mtu 9000");
        filterBothEnds("meta length > 8000 counter");
        exchange(rig.node(), rig.node(), 2_000);
        assertThat(rig.filterCounts()).hasSize(2).allMatch(jumbo -> jumbo > 100);
    }

    @Test
    void queueOnASlowWireIsNotMistakenForLoss() {
        Veth.run("tc qdisc add dev left root tbf rate 200mbit burst 32k limit 8m");
        Node left = rig.node();
        Node right = rig.node();
        right.listen(Veth.RIGHT);
        left.connect(Veth.LEFT_TO_RIGHT).send(6_000);
        right.accepted(0).awaitReceived(6_000);
        assertThat(Veth.run("tc -s qdisc show dev left")).containsPattern("dropped 0, overlimits [1-9]");
        assertThat(left.count(Event.RETRANSMIT)).as("of some 6,600 messages").isLessThan(600);
    }

    @Test
    void listenersFindEachOtherOnceAnInterfaceComesUpAndNothingSpinsBefore() throws InterruptedException {
        Veth.run("ip link set left down");
        var found = new ArrayList<FabricUrl>();
        Fabrics fabrics = rig.fabrics();
        fabrics.listen(Veth.LEFT, new FabricListener() {
            @Override
            public LinkHandler onAccept() {
                return new End();
            }

            @Override
            public void onDiscovered(FabricUrl url) {
                found.add(url);
            }
        });
        long nowNs = System.nanoTime();
        fabrics.poll(nowNs);
        Veth.run("ip link set left up");
        Veth.run("ip link set left down"); // leaves an error on the socket
        int sleeps = 0;
        for (long endNs = System.nanoTime() + 500_000_000; nowNs - endNs < 0; nowNs = System.nanoTime()) {
            fabrics.poll(nowNs);
            long limitNs = fabrics.prepareToSleep(nowNs);
            if (limitNs > 0) {
                fabrics.poller().sleep(limitNs);
                sleeps++;
            }
            fabrics.onAwake();
        }
        assertThat(sleeps).isBetween(1, 100);

        rig.node().listen(Veth.RIGHT);
        Veth.run("ip link set left up");
        rig.pollUntil(() -> !found.isEmpty());
        assertThat(found).containsExactly(Veth.LEFT_TO_RIGHT);
    }

    @Test
    void framesCostNoAllocation() {
        Fabrics fabrics = rig.fabrics();
        var near = new Counter();
        var far = new Counter();
        fabrics.listen(Veth.RIGHT, () -> far);
        Link link = fabrics.connect(Veth.LEFT_TO_RIGHT, near);
        var frame = new UnsafeBuffer(new byte[Link.MAX_FRAME_LENGTH]);
        // The first rounds pay for class loading and for the interpreter.
        Await.until(() -> {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 10_000; i++) {
                long expected = far.frames + 1;
                while (!link.offer(frame, 0, FabricContract.mixedLength(i))) {
                    fabrics.poll(System.nanoTime());
                }
                link.flush();
                while (far.frames < expected) {
                    fabrics.poll(System.nanoTime());
                }
            }
            assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(10_000);
        });
    }

    @Test
    void handlerMayCloseTheWholeFabric() {
        rig.node().listen(Veth.RIGHT, probe -> probe.send(1_000));
        Fabrics fabrics = rig.fabrics();
        var closer = new Counter() {
            @Override
            public void onFrame(DirectBuffer buffer, int offset, int length) {
                super.onFrame(buffer, offset, length);
                fabrics.close();
                buffer.getByte(offset);
            }
        };
        fabrics.connect(Veth.LEFT_TO_RIGHT, closer);
        rig.pollUntil(() -> closer.frames > 0);
        assertThat(closer.frames).isEqualTo(1);
        assertThat(rig.fabrics().listen(Veth.LEFT, End::new)).hasToString("omx://left/" + Veth.LEFT_MAC);
    }

    private static void exchange(Node left, Node right, int frames) {
        right.listen(Veth.RIGHT);
        Rig.exchange(left.connect(Veth.LEFT_TO_RIGHT).awaitOpen(), right.accepted(0), frames);
    }

    private static LinkFigures figures(Node node, Probe probe) {
        var figures = new AtomicReference<LinkFigures>();
        node.run(() -> figures.set(probe.link().figures()));
        return figures.get();
    }

    private void filterBothEnds(String... rules) {
        rig.filter(List.of("left", "right"), rules);
    }

    private static class Counter implements LinkHandler {
        long frames;

        @Override
        public void onOpen(Link link) {}

        @Override
        public void onFrame(DirectBuffer buffer, int offset, int length) {
            frames++;
        }

        @Override
        public void onClosed(String reason) {
            throw new AssertionError(reason);
        }
    }
}

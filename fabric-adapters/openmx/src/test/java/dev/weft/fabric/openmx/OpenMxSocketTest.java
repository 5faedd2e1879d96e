package dev.weft.fabric.openmx;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.openmx.SimulatedBroker.End;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.FabricContract;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Probe;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class OpenMxSocketTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final List<AutoCloseable> resources = new ArrayList<>();

    @BeforeEach
    void makeVeth() {
        resources.add(new Veth());
    }

    @AfterEach
    void closeAll() {
        CloseHelper.closeAll(resources.reversed());
    }

    @Test
    void fiftyMegabytesCrossEachWayWithTwoPercentOfFramesDropped() {
        filterBothEnds("numgen random mod 100 < 2 counter drop");
        Node left = node();
        Node right = node();
        exchange(left, right, 32_000);
        assertThat(filterCounts()).hasSize(2).allMatch(dropped -> dropped > 300);
        assertThat(left.count(Event.RETRANSMIT)).isGreaterThan(300);
        assertThat(left.count(Event.MALFORMED) + right.count(Event.MALFORMED)).isZero();
    }

    @Test
    void noFrameIsShorterThanSixtyBytes() {
        // The filter measures from the end of the Ethernet header.
        filterBothEnds("meta length < 46 counter", "meta length 46 counter");
        exchange(node(), node(), 100);
        List<Long> counts = filterCounts();
        assertThat(List.of(counts.get(0), counts.get(2))).containsOnly(0L);
        assertThat(List.of(counts.get(1), counts.get(3))).allMatch(padded -> padded > 0);
    }

    @Test
    void endsWithDifferentMtusAgreeOnTheSmaller() {
        Veth.run("ip link set left mtu 9000");
        exchange(node(), node(), 2_000);
    }

    @Test
    void jumboFramesAreUsedWhereBothEndsHaveThem() {
        Veth.run("ip link set left mtu 9000");
        Veth.run("ip link set right mtu 9000");
        filterBothEnds("meta length > 8000 counter");
        exchange(node(), node(), 2_000);
        assertThat(filterCounts()).hasSize(2).allMatch(jumbo -> jumbo > 100);
    }

    @Test
    void queueOnASlowWireIsNotMistakenForLoss() {
        Veth.run("tc qdisc add dev left root tbf rate 200mbit burst 32k limit 8m");
        Node left = node();
        Node right = node();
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
        Fabrics fabrics = fabrics();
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
        fabrics.poll(nowNs);
        assertThat(fabrics.prepareToSleep(nowNs)).isPositive();
        long cpuNs = wakersCpuNs();
        Thread.sleep(500);
        assertThat(wakersCpuNs() - cpuNs).isLessThan(100_000_000);
        fabrics.onAwake();

        node().listen(Veth.RIGHT);
        Veth.run("ip link set left up");
        pollUntil(fabrics, () -> !found.isEmpty());
        assertThat(found).containsExactly(Veth.LEFT_TO_RIGHT);
    }

    @Test
    void framesCostNoAllocation() {
        Fabrics fabrics = fabrics();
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
        node().listen(Veth.RIGHT, probe -> probe.send(1_000));
        Fabrics fabrics = fabrics();
        var closer = new Counter() {
            @Override
            public void onFrame(DirectBuffer buffer, int offset, int length) {
                super.onFrame(buffer, offset, length);
                fabrics.close();
                buffer.getByte(offset);
            }
        };
        fabrics.connect(Veth.LEFT_TO_RIGHT, closer);
        pollUntil(fabrics, () -> closer.frames > 0);
        assertThat(closer.frames).isEqualTo(1);
        assertThat(fabrics().listen(Veth.LEFT, End::new)).hasToString("omx://left/" + Veth.LEFT_MAC);
    }

    private static void exchange(Node left, Node right, int frames) {
        right.listen(Veth.RIGHT);
        Probe near = left.connect(Veth.LEFT_TO_RIGHT).awaitOpen();
        Probe far = right.accepted(0);
        near.send(frames);
        far.send(frames);
        near.awaitReceived(frames);
        far.awaitReceived(frames);
    }

    private static void pollUntil(Fabrics fabrics, BooleanSupplier condition) {
        Await.until(() -> {
            fabrics.poll(System.nanoTime());
            assertThat(condition.getAsBoolean()).isTrue();
        });
    }

    private static long wakersCpuNs() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("weft-omx-waker"))
                .mapToLong(thread -> THREADS.getThreadCpuTime(thread.threadId()))
                .reduce(Long::sum)
                .orElseThrow();
    }

    private void filterBothEnds(String... rules) {
        Veth.run("nft add table netdev test");
        resources.add(() -> Veth.run("nft delete table netdev test"));
        for (String end : List.of("left", "right")) {
            Veth.run("nft add chain netdev test " + end + " { type filter hook ingress device " + end
                    + " priority 0; }");
            for (String rule : rules) {
                Veth.run("nft add rule netdev test " + end + " ether type 0x86df " + rule);
            }
        }
    }

    private static List<Long> filterCounts() {
        return Pattern.compile("packets (\\d+)")
                .matcher(Veth.run("nft list table netdev test"))
                .results()
                .map(match -> Long.parseLong(match.group(1)))
                .toList();
    }

    private Node node() {
        var node = new Node(new OpenMxProvider(), FabricContract::mixedLength);
        resources.add(node);
        return node;
    }

    private Fabrics fabrics() {
        Fabrics fabrics = Fabrics.installed();
        resources.add(fabrics);
        return fabrics;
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

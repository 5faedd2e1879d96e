package dev.weft.fabric.openmx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.openmx.SimulatedBroker.End;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Probe;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hosts on one Linux bridge. */
@Timeout(120)
class OpenMxBridgeTest {
    private static final int HOSTS = 8;
    private static final int LINK_BITS_PER_SECOND = 8_000_000;
    private static final int FRAMES_PER_SENDER = 300;

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void eightHostsAllFindEachOther() {
        rig.add(new Bridge(HOSTS, 1500));
        List<Member> members = new ArrayList<>();
        for (int host = 0; host < HOSTS; host++) {
            var member = new Member(rig.fabrics(), new ArrayList<>());
            member.fabrics.listen(Bridge.url(host), member);
            members.add(member);
        }

        rig.pollUntil(() -> members.stream().allMatch(member -> member.remotes().size() >= HOSTS - 1));

        for (int host = 0; host < HOSTS; host++) {
            int self = host;
            assertThat(members.get(host).remotes())
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(0, HOSTS)
                            .filter(other -> other != self)
                            .mapToObj(other -> Bridge.url(self, other).toString())
                            .toList());
        }
    }

    /** {@link IncastTest} has the shares in simulated time, and {@code benchmarks/run incast} the rate. */
    @ParameterizedTest(name = "a queue of {0}")
    @ValueSource(strings = {"128k", "32k"})
    void sevenSendersLoseNothingThroughASlowPort(String queue) {
        rig.add(new Bridge(HOSTS, 1500));
        Veth.run("tc qdisc add dev port0 root tbf rate " + LINK_BITS_PER_SECOND + "bit burst 16k limit " + queue);
        Node receiver = rig.node();
        receiver.listen(Bridge.url(0));
        List<Probe> senders = IntStream.range(1, HOSTS)
                .mapToObj(host -> rig.node().connect(Bridge.url(host, 0)).awaitOpen())
                .toList();

        senders.forEach(sender -> sender.send(FRAMES_PER_SENDER));
        for (int i = 0; i < senders.size(); i++) {
            receiver.accepted(i).awaitReceived(FRAMES_PER_SENDER);
        }

        assertThat(droppedBy("port0")).as("frames dropped by the port").isGreaterThan(20);
    }

    @Test
    void bridgeItselfServesAsAnInterface() {
        rig.add(new Bridge(1, 1500));
        Node onBridge = rig.node();
        onBridge.listen(FabricUrl.parse("omx://switch"));

        Rig.exchange(rig.node().connect(Bridge.url(0)).awaitOpen(), onBridge.accepted(0), 1_000);
        Rig.exchange(rig.node().connect(FabricUrl.parse("omx://switch")).awaitOpen(), onBridge.accepted(1), 1_000);
    }

    @Test
    void portWithALowerMtuThanItsHostsCarriesEverythingAndEachEndSaysSoOnce() {
        rig.add(new Bridge(2, 9000));
        Veth.run("ip link set port1 mtu 1500");
        Warnings log = rig.add(new Warnings());
        Node listener = rig.node();
        listener.listen(Bridge.url(1));
        Node dialler = rig.node();
        Probe first = dialler.connect(Bridge.url(0, 1)).awaitOpen();

        Rig.exchange(first, listener.accepted(0), 2_000);
        Await.until(() -> assertThat(log.lines()).hasSizeGreaterThanOrEqualTo(2));
        Rig.exchange(first, listener.accepted(0), 2_000);

        assertThat(log.lines())
                .hasSize(2)
                .allMatch(line -> line.contains("drops frames of 8240 bytes, so Weft sends at most 1500. Raise"))
                .anyMatch(line -> line.contains(Bridge.mac(0)))
                .anyMatch(line -> line.contains(Bridge.mac(1)));
        assertThat(dialler.count(Event.DAMAGED) + listener.count(Event.DAMAGED)).isZero();
    }

    private static long droppedBy(String port) {
        return Pattern.compile("dropped (\\d+)")
                .matcher(Veth.run("tc -s qdisc show dev " + port))
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
    }

    /** Links to whoever it finds, as a broker does. */
    private record Member(Fabrics fabrics, List<End> ends) implements FabricListener {
        @Override
        public LinkHandler onAccept() {
            ends.add(new End());
            return ends.getLast();
        }

        @Override
        public void onDiscovered(FabricUrl url) {
            fabrics.connect(url, onAccept());
        }

        List<String> remotes() {
            return ends.stream()
                    .filter(End::isOpen)
                    .map(end -> end.link.remote())
                    .toList();
        }
    }
}

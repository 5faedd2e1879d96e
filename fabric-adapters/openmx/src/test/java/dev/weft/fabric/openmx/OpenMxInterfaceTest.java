package dev.weft.fabric.openmx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.openmx.SimulatedBroker.End;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Probe;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Interfaces that are stacked, shared, or come and go. */
@Timeout(120)
class OpenMxInterfaceTest {
    private static final String VIRTUAL_MAC = "02:00:00:00:00:0c";
    private static final FabricUrl VIRTUAL = FabricUrl.parse("omx://virtual");

    @AutoClose
    private final Rig rig = new Rig();

    private Warnings log;

    @BeforeEach
    void makeVeth() {
        rig.add(new Veth());
        log = rig.add(new Warnings());
    }

    @Test
    void macvlanIsReachedFromTheWireFromASiblingAndFromItself() {
        addMacvlan("virtual address " + VIRTUAL_MAC);
        addMacvlan("sibling");
        Node listener = rig.node();
        listener.listen(VIRTUAL);

        int links = 0;
        for (String from : List.of("left", "sibling", "virtual")) {
            Probe near = rig.node().connect(FabricUrl.parse("omx://" + from)).awaitOpen();
            Rig.exchange(near, listener.accepted(links++), 1_000);
            assertThat(near.link().remote()).isEqualTo("omx://" + from + "/" + VIRTUAL_MAC);
        }
        assertThat(log.lines()).isEmpty();
    }

    @Test
    void linkOutlastsAShortOutageAndANewOneFollowsALongOne() {
        Node left = rig.node();
        Node right = rig.node();
        right.listen(Veth.RIGHT);
        Probe near = left.connect(Veth.LEFT_TO_RIGHT).awaitOpen();
        Probe far = right.accepted(0);

        Veth.run("ip link set right down");
        near.send(500);
        far.send(500);
        Await.until(() -> assertThat(right.count(Event.RETRANSMIT)).isGreaterThan(2));
        assertThat(near.received() + far.received()).isZero();
        Veth.run("ip link set right up");
        near.awaitReceived(500);
        far.awaitReceived(500);

        Veth.run("ip link set right down");
        assertThat(List.of(near.awaitClosed(), far.awaitClosed())).allMatch(reason -> reason.contains("silent"));
        Veth.run("ip link set right up");
        Rig.exchange(left.connect(Veth.LEFT_TO_RIGHT).awaitOpen(), right.accepted(1), 500);
        assertThat(log.lines())
                .as("one for each outage")
                .hasSize(2)
                .allMatch(line -> line.startsWith("Cannot send on 'right'") && line.contains("Bring the interface up"));
    }

    @Test
    void interfaceThatAppearsLateOrIsDeletedAndMadeAgainIsPickedUp() {
        Node left = rig.node();
        Node listener = rig.node();
        listener.listen(VIRTUAL);
        addMacvlan("virtual");
        Probe near = left.connect(Veth.LEFT).awaitOpen();
        Rig.exchange(near, listener.accepted(0), 500);

        Veth.run("ip link delete virtual");
        assertThat(listener.accepted(0).awaitClosed()).isEqualTo("Interface 'virtual' is gone.");
        addMacvlan("virtual address " + VIRTUAL_MAC);

        Probe again = left.connect(FabricUrl.parse("omx://left/" + VIRTUAL_MAC)).awaitOpen();
        Rig.exchange(again, listener.accepted(1), 500);
    }

    /** An interface that visits another namespace comes back like this, and its old sockets stay dead. */
    @Test
    void interfaceThatIsReplacedByItsExactLikenessIsPickedUp() {
        String likeness = "virtual index 1000 address " + VIRTUAL_MAC;
        addMacvlan(likeness);
        Node listener = rig.node();
        listener.listen(VIRTUAL);
        rig.node().connect(Veth.LEFT).awaitOpen();
        Probe far = listener.accepted(0);

        listener.pause();
        Veth.run("ip link delete virtual");
        addMacvlan(likeness);
        listener.resume();

        assertThat(far.awaitClosed()).contains("'virtual' was replaced");
        Rig.exchange(rig.node().connect(Veth.LEFT).awaitOpen(), listener.accepted(1), 500);
    }

    /** The first to open has not yet looked around, and so still takes itself for the one to refuse. */
    @ParameterizedTest
    @ValueSource(strings = {"3 31", "31 30 1"})
    void closedEndpointIsRefusedOnceHoweverManyAreOpen(String endpoints) {
        rig.filter(List.of("left", "right"), "@ll,128,16 0x2407 counter", "@ll,128,16 0x2c07 counter");
        Fabrics dialler = rig.fabrics();
        for (String endpoint : endpoints.split(" ", -1)) {
            Fabrics neighbour = rig.fabrics();
            neighbour.listen(FabricUrl.parse("omx://right?endpoint=" + endpoint), End::new);
            neighbour.poll(System.nanoTime());
        }
        var end = new End();

        dialler.connect(FabricUrl.parse(Veth.LEFT_TO_RIGHT + "?endpoint=7"), end);
        rig.pollUntil(() -> end.closeReason != null);

        assertThat(end.closeReason).startsWith("No Weft broker runs at");
        List<Long> counts = rig.filterCounts();
        long requests = counts.get(2);
        assertThat(counts.get(1)).as("nacks").isPositive().isEqualTo(requests);
    }

    private static void addMacvlan(String nameAndOptions) {
        Veth.run("ip link add link right name " + nameAndOptions + " up type macvlan mode bridge");
    }
}

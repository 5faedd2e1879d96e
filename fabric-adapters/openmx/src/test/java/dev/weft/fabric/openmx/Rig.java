package dev.weft.fabric.openmx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.Fabrics;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.FabricContract;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Probe;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;

/** Owns what one test on real sockets sets up, and closes it last to first. */
final class Rig implements AutoCloseable {
    private final List<AutoCloseable> resources = new ArrayList<>();
    private final List<Fabrics> polled = new ArrayList<>();

    /** Both ends of a link send so many frames, and get as many. */
    static void exchange(Probe near, Probe far, int frames) {
        int nearHad = near.received();
        int farHad = far.received();
        near.send(frames);
        far.send(frames);
        near.awaitReceived(nearHad + frames);
        far.awaitReceived(farHad + frames);
    }

    <T extends AutoCloseable> T add(T resource) {
        resources.add(resource);
        return resource;
    }

    /** A fabric with a thread of its own. */
    Node node() {
        return add(new Node(new OpenMxProvider(), FabricContract::mixedLength));
    }

    /** A fabric that runs only in {@link #pollUntil}, or when the test polls it. */
    Fabrics fabrics() {
        Fabrics fabrics = add(Fabrics.installed());
        polled.add(fabrics);
        return fabrics;
    }

    void pollUntil(BooleanSupplier condition) {
        Await.until(() -> {
            polled.forEach(fabrics -> fabrics.poll(System.nanoTime()));
            assertThat(condition.getAsBoolean()).isTrue();
        });
    }

    /** Applies nftables rules to the Open-MX frames that arrive on these interfaces. */
    void filter(List<String> interfaces, String... rules) {
        Veth.run("nft add table netdev test");
        resources.add(() -> Veth.run("nft delete table netdev test"));
        for (String name : interfaces) {
            Veth.run("nft add chain netdev test " + name + " { type filter hook ingress device " + name
                    + " priority 0; }");
            for (String rule : rules) {
                Veth.run("nft add rule netdev test " + name + " ether type 0x86df " + rule);
            }
        }
    }

    /** The counters of the rules, interface by interface. */
    List<Long> filterCounts() {
        return Pattern.compile("packets (\\d+)")
                .matcher(Veth.run("nft list table netdev test"))
                .results()
                .map(match -> Long.parseLong(match.group(1)))
                .toList();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(resources.reversed());
    }
}

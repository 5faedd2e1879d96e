package dev.weft.benchmarks.peers;

import dev.weft.harness.bench.Case;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Rig;
import dev.weft.harness.bench.Side;
import dev.weft.harness.process.TwoHosts.Host;
import java.util.List;
import java.util.Locale;

/** Weft's NATS port, with the clients that nats-server is measured with. */
public enum NatsPortCase implements Case {
    WEFT_NATS("Weft's NATS port", Peer.NATS),
    WEFT_NATS_GO("Weft's NATS port, Go client", Peer.NATS_GO);

    /** The same clients, at nats-server. */
    public final Peer peer;

    private final String title;

    NatsPortCase(String title, Peer peer) {
        this.title = title;
        this.peer = peer;
    }

    @Override
    public String title() {
        return title;
    }

    @Override
    public boolean onTwoHosts() {
        return false;
    }

    @Override
    public boolean takes(Load load) {
        return peer.takes(load);
    }

    @Override
    public boolean hasSparseTarget() {
        return false;
    }

    @Override
    public List<Side> deploy(Rig rig) throws InterruptedException {
        rig.hosts().assignAddresses();
        rig.servers()
                .startBroker(
                        "a",
                        rig.launcher(Host.A),
                        "nats=" + Peer.NATS_ADDRESS,
                        "nats-max-payload=64MiB",
                        "insecure=true");
        rig.servers().awaitBrokers();
        return peer.natsClients(rig, Host.A);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

package dev.weft.protocol.tls;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Poller;
import dev.weft.fabric.tck.Crowd;
import dev.weft.fabric.tck.FabricContract;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tcp.TcpProvider;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** TLS over TCP, with a key update after each MiB. */
class TlsContractTest extends FabricContract {
    /** A fixed place, where the contract's child JVMs find it too. */
    private static final Path CERTIFICATES = Path.of("target", "tls-contract");

    @BeforeAll
    static void makeCertificates() {
        new TestCa("ca").issue(CERTIFICATES, 10, TestCa.BROKER);
    }

    @Override
    protected FabricProvider provider() {
        return TlsProvider.layer(TlsDirectory.ofBroker(CERTIFICATES)).apply(new TcpProvider());
    }

    @Override
    protected FabricUrl listenUrl() {
        return FabricUrl.parse("tcp://127.0.0.1:0");
    }

    @Override
    protected FabricUrl nobodyUrl() {
        try (Node node = node()) {
            return node.listen(listenUrl());
        }
    }

    @Test
    void crowdGetsThroughItsHandshakesAndThenCostsLittleMemoryAndNoPolls() {
        try (var poller = new Poller();
                var fabric = (TlsFabric) provider().open(poller, new FabricCounters())) {
            new Crowd(fabric, poller, fabric::linkVisits).assertCheapWhileIdle(this, 100, 16 * 1024);
        }
    }
}

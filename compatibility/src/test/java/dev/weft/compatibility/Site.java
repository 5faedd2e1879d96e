package dev.weft.compatibility;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.MeshSettings;
import dev.weft.client.Weft;
import dev.weft.fabric.FabricUrl;
import dev.weft.streams.StoreSettings;
import dev.weft.streams.StreamStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.agrona.CloseHelper;

/** A broker on loopback TCP with a store of streams, and a client of it. */
final class Site implements AutoCloseable {
    static final Duration LIMIT = Duration.ofSeconds(45);

    final Broker broker;
    final StreamStore store;
    final Weft weft;

    Site(StoreSettings settings, List<FabricUrl> peers) {
        broker = Broker.start(BrokerSettings.named(settings.data().getFileName().toString())
                .withMaxMessage(1 << 20)
                .withMemoryBudget(32 << 20)
                .withMesh(new MeshSettings("weft", List.of(), LIMIT))
                .withInsecure()
                .withListen(List.of(FabricUrl.parse("tcp://127.0.0.1:0")))
                .withPeers(peers));
        store = StreamStore.start(broker, settings);
        weft = Weft.connect(url().toString());
    }

    /** With its streams in {@code data} under the directory. */
    static Site in(Path directory) {
        return new Site(StoreSettings.of(directory.resolve("data"), directory.resolve("buffers")), List.of());
    }

    FabricUrl url() {
        return broker.urls().getFirst();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(weft, store, broker);
    }
}

package dev.weft.protocol.tls;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.Poller;
import java.util.function.UnaryOperator;

/** Another adapter with TLS on all its links. It keeps that adapter's scheme, and counts in the same counters. */
public final class TlsProvider implements FabricProvider {
    private final FabricProvider below;
    private final TlsDirectory directory;

    private TlsProvider(FabricProvider below, TlsDirectory directory) {
        this.below = below;
        this.directory = directory;
    }

    /** Puts TLS over an adapter, unless that never leaves its host. */
    public static UnaryOperator<FabricProvider> layer(TlsDirectory directory) {
        return below ->
                below.capabilities().reach() == Capabilities.Reach.HOST ? below : new TlsProvider(below, directory);
    }

    @Override
    public Capabilities capabilities() {
        return below.capabilities();
    }

    @Override
    public Fabric open(Poller poller, FabricCounters counters) {
        return new TlsFabric(below.open(poller, counters), poller, counters, directory);
    }
}

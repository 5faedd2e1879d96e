package dev.weft.fabric.tcp;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.Poller;

/** Serves {@code tcp://host:port}. */
public final class TcpProvider implements FabricProvider {
    static final Capabilities CAPABILITIES = new Capabilities("tcp", Capabilities.Reach.ROUTED, 30);

    private final int maxAcceptedLinks;

    /** Accepts as many links as the process can spare file descriptors for. */
    public TcpProvider() {
        this(Integer.MAX_VALUE);
    }

    /** Accepts no more than this many at a time, either. */
    public TcpProvider(int maxAcceptedLinks) {
        this.maxAcceptedLinks = maxAcceptedLinks;
    }

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public Fabric open(Poller poller, FabricCounters counters) {
        return new TcpFabric(poller, counters, maxAcceptedLinks);
    }
}

package dev.weft.fabric.aeron;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.Poller;

/** Serves {@code ipc:///directory}. Listening needs {@code io.aeron:aeron-driver} on the class path. */
public final class IpcProvider implements FabricProvider {
    static final Capabilities CAPABILITIES = new Capabilities("ipc", Capabilities.Reach.HOST, 10);

    private final int maxAcceptedLinks;

    /** Accepts up to 1,024 links at a time in each directory. */
    public IpcProvider() {
        this(1024);
    }

    public IpcProvider(int maxAcceptedLinks) {
        this.maxAcceptedLinks = maxAcceptedLinks;
    }

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public Fabric open(Poller poller, FabricCounters counters) {
        return new IpcFabric(poller, counters, maxAcceptedLinks);
    }
}

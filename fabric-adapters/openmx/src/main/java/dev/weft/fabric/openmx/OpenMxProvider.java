package dev.weft.fabric.openmx;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.Internal;
import dev.weft.fabric.Poller;

/**
 * Serves {@code omx://INTERFACE[/HOST][?endpoint=N]}. A listener names no host. To connect, the host is a MAC or a broker's
 * name, or is left out for any broker on the segment.
 */
@Internal
public final class OpenMxProvider implements FabricProvider {
    static final Capabilities CAPABILITIES = new Capabilities("omx", Capabilities.Reach.SEGMENT, 20);

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public Fabric open(Poller poller, FabricCounters counters) {
        return new OpenMxFabric(poller, counters);
    }
}

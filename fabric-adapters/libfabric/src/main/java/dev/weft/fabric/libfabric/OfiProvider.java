package dev.weft.fabric.libfabric;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Poller;

/**
 * Serves {@code ofi://HOST:PORT[?provider=NAME]}. A listener that names no provider takes libfabric's first choice, and the other end
 * takes the listener's. The library is loaded only when a link needs it.
 */
public final class OfiProvider implements FabricProvider {
    static final Capabilities CAPABILITIES = new Capabilities("ofi", Capabilities.Reach.ROUTED, 15);

    private final int imposedMrMode;

    public OfiProvider() {
        this(0);
    }

    /** With bits of {@code mr_mode}, a provider in software stands in for hardware that asks for them. */
    OfiProvider(int imposedMrMode) {
        this.imposedMrMode = imposedMrMode;
    }

    /**
     * Loads libfabric, and returns its version. No device is touched.
     *
     * @throws FabricException if the fabric is absent, with the reason
     */
    public static String libraryVersion() {
        return Library.get().version();
    }

    /**
     * The full name of the libfabric provider that a listener at this URL would use.
     *
     * @throws FabricException if there is none
     */
    public static String providerAt(FabricUrl url) {
        OfiUrl parts = OfiUrl.parse(url);
        return Offers.choose(parts.provider(), parts.resolve());
    }

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public Fabric open(Poller poller, FabricCounters counters) {
        return new OfiFabric(poller, counters, imposedMrMode);
    }
}

package dev.weft.fabric;

/** An adapter, as {@link java.util.ServiceLoader} finds it. Making one is cheap and cannot fail. */
public interface FabricProvider {
    /** Its scheme, reach and cost. This is asked of every adapter on the class path, in use or not. */
    Capabilities capabilities();

    /**
     * Makes a fabric that neither listens nor has links yet.
     *
     * @param poller where the fabric's owner sleeps
     * @param counters where the fabric counts its odd events
     */
    Fabric open(Poller poller, FabricCounters counters);
}

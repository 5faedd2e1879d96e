package dev.weft.fabric;

/**
 * One transport, as used by one broker or client.
 *
 * <p>A fabric and its links are not thread-safe. Their owner uses them from one thread at a time, though not always the
 * same thread, and may use links while the polling thread sleeps. No method but {@link #listen} and {@link #close} may
 * block. Time comes in as arguments.
 *
 * <p>There is one exception: if a broker dies or stops in the midst of an {@code ipc://} handshake, Aeron may hold one
 * {@link #poll} of the connecting side for up to five seconds.
 */
public interface Fabric extends AutoCloseable {
    /**
     * Starts to accept links. It may be called for several URLs.
     *
     * @return the URL as bound, for instance with the port that was chosen
     * @throws FabricException if it cannot listen there
     */
    FabricUrl listen(FabricUrl url, FabricListener listener);

    /**
     * Starts to open a link. The handler gets {@code onOpen}, or {@code onClosed} within ten seconds.
     *
     * @throws FabricException if the URL can never work, as opposed to nobody being there now
     */
    Link connect(FabricUrl url, LinkHandler handler);

    /**
     * If a URL is a name with several addresses behind it, tells the listener's {@code onDiscovered} of each, and again
     * every few seconds until the fabric is closed.
     */
    default void lookUp(FabricUrl url, FabricListener listener) {}

    /**
     * Does a bounded slice of work: receives, runs timers, and calls handlers and listeners.
     *
     * @return the amount of work done, and zero if nothing happened
     */
    int poll(long nowNs);

    /**
     * Arranges for the {@link Poller} to wake when there is work, and then looks for work once more, without doing it.
     * Always followed by {@link #onAwake} before the next poll.
     *
     * @return how many nanoseconds the owner may sleep; zero if there is work now
     */
    long prepareToSleep(long nowNs);

    /** The owner is polling again, so nobody needs to wake it. */
    void onAwake();

    /** Closes every link and releases everything, threads included. Handlers hear nothing more, and may not call it. */
    @Override
    void close();
}

package dev.weft.fabric;

/**
 * How a polling thread waits, and where it runs.
 *
 * @param neverSleeps whether it keeps a core busy to spare messages the wake-up
 * @param core the processor that it is pinned to, or {@link #ANY_CORE}
 */
public record Polling(boolean neverSleeps, int core) {
    /** In place of a core: the thread is not pinned. */
    public static final int ANY_CORE = -1;
    /** Sleeps when idle, and is not pinned. */
    public static final Polling BALANCED = new Polling(false, ANY_CORE);

    private static final int MAX_CORE = 8191;

    /** Refuses a core over 8,191 with an {@link IllegalArgumentException}. */
    public Polling {
        if (core < ANY_CORE || core > MAX_CORE) {
            throw new IllegalArgumentException(
                    "The core is " + core + ". Give a processor's number, from 0 to " + MAX_CORE + ".");
        }
    }

    /** The warning for a host with too many threads that never sleep. */
    @Internal
    public static String crowded(int threads, int cores) {
        return threads + " threads on this host never sleep, and it has " + cores
                + " cores, so they slow each other. Give some of its clients, or its broker, the balanced profile.";
    }
}

package dev.weft.fabric.openmx.api;

import java.util.Optional;

/**
 * A session with one remote endpoint, whichever end began it. Its messages are matched once each and in order. When it
 * breaks, what it has not finished fails, and {@link MxEndpoint#connect} makes a new one.
 */
public sealed interface MxConnection extends AutoCloseable permits Session {
    /** The remote interface, like {@code 02:00:00:00:00:0b}. */
    String mac();

    /** The remote endpoint's number. */
    int endpoint();

    /** Why it has ended, if it has. Only a connection that something waits for notices that its partner has gone. */
    Optional<String> failure();

    /** Ends it at once. The partner finds out when it next sends. */
    @Override
    void close();
}

package dev.weft.broker.internal;

import dev.weft.protocol.MessageView;

/** Where the router puts the messages that match an {@link Interest}. */
interface Sink {
    /** Copies a run straight to a session, if nothing waits and there is room. */
    default boolean trySend(MessageView message, String fabric) {
        return false;
    }

    void enqueue(KeptMessage message, Interest interest);
}

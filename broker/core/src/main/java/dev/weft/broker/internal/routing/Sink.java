package dev.weft.broker.internal.routing;

import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.protocol.MessageView;
import org.jspecify.annotations.Nullable;

/** Where the router puts the messages that match an {@link Interest}. */
public interface Sink {
    /** Is asked when a route is looked up. Whoever changes the answer tells the {@link RoutingTable}. */
    boolean accepts(Endpoint sender, Route route);

    /** Copies a run straight on, if nothing waits and there is room. */
    default boolean trySend(MessageView message, String fabric) {
        return false;
    }

    void enqueue(QueuedMessage message, Interest interest);

    /** For a message from before its publisher's latest break. */
    void onResent(QueuedMessage message, Interest interest, Publisher publisher, Publisher.Verdict verdict);

    /** A publisher says that messages of this subject may be missing here. */
    void onGap(QueuedMessage gap, Interest interest);

    /** The client that answers for what it costs, if there is one. */
    @Nullable
    Endpoint owner();

    /** Whether it has others to serve than its owner. */
    default boolean isShared() {
        return false;
    }

    /** Whether somebody is there to take this client's messages. */
    default boolean isAttendedFor(long clientId) {
        return true;
    }
}

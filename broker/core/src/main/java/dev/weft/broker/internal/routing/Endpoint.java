package dev.weft.broker.internal.routing;

import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.protocol.MessageView;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One party to the router: a client or a peer, in whatever protocol. It offers messages to the {@link Router}, and gets them by adding an
 * {@link Interest} to the {@link RoutingTable}, with a {@link Sink} that takes them as far as it has room.
 */
public interface Endpoint {
    /** What the router keeps about it as a sender. */
    Ingress ingress();

    /** The name under which its traffic is counted. */
    String fabric();

    /** The publisher of what it has just offered. */
    Publisher publisherOf(MessageView message, Route route);

    /** If it gives its messages on this route to some receivers itself, and so carries out its own requests: the sinks of those. */
    default @Nullable Set<Sink> servedDirectly(Route route) {
        return null;
    }

    /** Takes a message of a call that is addressed to one client, if it can go at once. */
    boolean tryDeliver(MessageView message, String fabric);

    /** Takes it in any case. */
    void deliver(QueuedMessage message);

    /** It has a call open with this client, and must hear of its end. */
    default void watch(long clientId) {}

    /** Ends it for its conduct. */
    void cutOff(String reason);
}

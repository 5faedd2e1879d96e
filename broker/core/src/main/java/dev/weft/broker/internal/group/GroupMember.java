package dev.weft.broker.internal.group;

import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.protocol.Terms;

/** A subscription of this broker's that takes a share of a group's messages. It wakes its group when it has more room. */
public interface GroupMember {
    Terms terms();

    Endpoint owner();

    /** How many messages it wants now. */
    int room();

    /** Whether it wants messages that it cannot be sent yet, and will not say when that ends. */
    boolean isBlocked();

    void hand(QueuedMessage job);

    void reportGap(String detail);

    /** The group has stalled. It ends itself if it is to blame. */
    void onGroupStalled();

    /** Whether it wants no job of this client's. */
    default boolean refusesFrom(long clientId) {
        return false;
    }
}

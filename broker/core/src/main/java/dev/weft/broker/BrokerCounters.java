package dev.weft.broker;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.Internal;
import java.util.Set;

/** Totals since a broker started. Any thread may read them. */
@Internal
public interface BrokerCounters {
    /** The schemes of the installed fabrics, in use or not. */
    Set<String> fabrics();

    /** Each copy counts: one message to ten subscriptions is one in and ten out. */
    long messages(String fabric, Direction direction);

    /** Payload bytes of those messages. */
    long bytes(String fabric, Direction direction);

    long dropped(DropReason reason);

    long denied(Denial denial);

    /** How often the messages to a peer have had to leave a link that failed. */
    long failovers();

    /** How often subscriptions here were told that messages may be missing. */
    long gaps();

    /** How often a frame has brought out a bug in the broker. */
    long internalErrors();

    /** How many direct lanes are open now. */
    long lanes();

    /** Of the messages that went out, those that a reader took from a direct lane. These totals are up to 0.1 s old. */
    long laneMessages();

    long fabricEvents(String fabric, FabricCounters.Event event);
}

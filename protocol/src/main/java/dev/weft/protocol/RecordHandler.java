package dev.weft.protocol;

import dev.weft.protocol.sbe.Trouble;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Acts on the records of a {@link Channel}. A record that a handler does not take breaks the protocol. */
public interface RecordHandler {
    /**
     * A run of small messages, or one whole large one. Its bytes have just been given back to the intake's pools, so a handler that keeps them takes
     * them again.
     *
     * @param largePayload the payload, which the handler may keep, if it came in chunks; otherwise it is in the view
     */
    void onMessage(MessageView message, byte @Nullable [] largePayload);

    default void onHold(long holdId, int permit, byte[] pattern) {
        throw unexpected("Hold");
    }

    default void onRelease(long holdId) {
        throw unexpected("Release");
    }

    default void onSynced(long token) {
        throw unexpected("Synced");
    }

    default void onGoodbye(boolean complete) {
        throw unexpected("Goodbye");
    }

    default void onSubscribe(int subscriptionId, int credit, byte[] pattern) {
        throw unexpected("Subscribe");
    }

    default void onSubscribed(int subscriptionId) {
        throw unexpected("Subscribed");
    }

    default void onUnsubscribe(int subscriptionId) {
        throw unexpected("Unsubscribe");
    }

    default void onCredit(int subscriptionId, int bytes) {
        throw unexpected("Credit");
    }

    default void onNotice(int subscriptionId, Trouble trouble, String detail) {
        throw unexpected("Notice");
    }

    default void onListPeers() {
        throw unexpected("ListPeers");
    }

    default void onPeerList(List<PeerEntry> peers) {
        throw unexpected("PeerList");
    }

    default void onInterest(boolean wanted, byte[] pattern) {
        throw unexpected("Interest");
    }

    private static ProtocolException unexpected(String record) {
        return new ProtocolException("a " + record + " record is out of place");
    }
}

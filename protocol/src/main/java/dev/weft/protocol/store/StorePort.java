package dev.weft.protocol.store;

import dev.weft.protocol.stream.Slice;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * A store's place at the router. Its methods are safe from any thread, never wait, and take effect in the order of the calls. What they are
 * given runs on the broker's thread, and must not block.
 */
public interface StorePort {
    /** Ends what it was returned for. */
    @FunctionalInterface
    interface Registration {
        void cancel();
    }

    /** Takes what is plainly published to a stream's subjects, by a client that sends no copy. */
    interface Capturer {
        /** Publishers are held while too many have not been {@code done}. */
        void onMessage(byte[] subject, Slice message, Runnable done);

        void onGap(String detail);
    }

    /** Hears one of the two, once. */
    interface Requester {
        void onReply(Slice reply);

        /** The request may have been carried out. */
        void onFailure();
    }

    String brokerName();

    int maxMessageBytes();

    /** The store's share of the broker's memory budget. The port uses an eighth of it for requests, and replies are the broker's. */
    long memoryBytes();

    List<String> peerNames();

    /** Hears when the broker has met a peer. */
    void onPeerMet(Runnable listener);

    Registration serve(String pattern, Consumer<Call> handler);

    /** While the store is away it serves nothing. Its open calls end as if it were lost. */
    void setAway(boolean isAway);

    Registration capture(String pattern, Capturer capturer);

    /** For a reserved subject. Like datagrams, its messages may be lost, and nobody waits for them. */
    Registration listen(String subject, Consumer<Slice> listener);

    /** To those who listen at other brokers. */
    void broadcast(String subject, byte[] payload);

    void request(String subject, byte[] payload, int timeoutMs, Requester requester);

    /** Acts once the mesh knows of all that has been registered. */
    void whenKnown(Runnable action);

    /**
     * Tells the mesh's clients which patterns streams capture. An id stands for one list of patterns, and once it is gone it never comes
     * back. So what several stores tell can be merged in any order. A broker that awaits a store is not ready before the first call.
     */
    void announce(Map<Long, List<String>> patterns, Set<Long> gone);

    /** Runs a step that passes stored messages on to their subscribers. */
    void withOutlet(Consumer<Outlet> step);

    /** Ends all registrations and calls, behind what has been sent. */
    CompletionStage<Void> close();
}

package dev.weft.client.internal.subscribe;

/** Where a {@link Delivery}'s messages come from: a subscription, or a stream of replies. Every method needs the client's lock. */
public interface Upstream {
    /** The subscriber has taken messages of this cost. */
    void onCredit(int bytes);

    /** The subscriber has demand, and the delivery has reached the point at which it was to say so. */
    void onDemand();

    /** Is called each tick for as long as messages wait, and once more. */
    default void onTick() {}

    /** The subscriber wants what waits for it, and nothing new. */
    default void finish() {}

    /** The subscriber takes nothing more. */
    void cancel();
}

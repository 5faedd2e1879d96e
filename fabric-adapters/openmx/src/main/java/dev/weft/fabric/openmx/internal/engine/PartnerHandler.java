package dev.weft.fabric.openmx.internal.engine;

import org.agrona.DirectBuffer;

/** Hears what happens with one partner, only ever from inside its {@link Node}'s {@code onFrame} or {@code onTime}. */
public interface PartnerHandler {
    /** Why a partner is gone. */
    enum Cause {
        /** It has restarted or given up on us. Connecting again may well work. */
        SESSION_ENDED,
        /** Nothing has its endpoint open. */
        ENDPOINT_CLOSED,
        /** Its endpoint belongs to an application with another key. */
        BAD_KEY,
        /** It answers short frames, and long ones never arrive. */
        LONG_FRAMES_LOST,
        /** It cuts messages into frames of another size than ours. */
        OTHER_SIZES,
        /** It no longer has a large message that it offered. */
        REGION_GONE
    }

    /**
     * Whether the next message, with this many bytes to keep, can be taken. If not, it is not acknowledged, and {@link
     * Node#onTime} asks again.
     */
    default boolean hasRoomFor(long match, int length) {
        return true;
    }

    /** A whole message, once and in order. The buffer is good only until the call returns. */
    void onMessage(long match, DirectBuffer buffer, int offset, int length);

    /** A large message, in the same order, that waits for {@link Partner#pull}. */
    void onOffer(long match, long length, int region);

    /** The path drops frames of the agreed size, and {@link Partner#provenLength} is all that it carries. */
    default void onNarrowPath() {}

    /** Comes last. Messages that were not acknowledged may or may not have arrived. */
    void onBroken(Cause cause);
}

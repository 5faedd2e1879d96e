package dev.weft.protocol.store;

import dev.weft.protocol.Envelope;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.Slice;

/** One request to a store. One thread answers it, and ends it even if it {@linkplain #isOver is over}, which frees its place. */
public interface Call {
    /** What a reply costs besides its bytes. */
    int REPLY_COST = Wire.cost(Envelope.of(Kind.REPLY, new byte[0], 0, 0, 0, 0).length);

    /** As a requester's demand counts it. */
    static long costOf(Slice reply) {
        return (long) REPLY_COST + reply.length();
    }

    /** A reply that counts as sent already. Exactly one of its methods is called. */
    interface Pending {
        void send();

        void discard();
    }

    long clientId();

    byte[] subject();

    Slice request();

    /** The reply to a request for one, or the next of many. A last one ends the call. */
    Pending prepare(Slice reply, boolean isLast);

    /** Ends a call for many replies, behind those that were sent. */
    void complete();

    /** Whether the requester wants another reply, and there is memory for it. After false, the listener hears when that may have changed. */
    boolean hasRoom();

    /** Whether it has been ended, or its requester has given up or gone. */
    boolean isOver();

    /** The listener runs on the broker's thread, when there may be room again or the call is over. */
    void onChange(Runnable listener);
}

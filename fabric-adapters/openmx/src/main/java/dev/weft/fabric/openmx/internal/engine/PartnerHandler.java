package dev.weft.fabric.openmx.internal.engine;

import org.agrona.DirectBuffer;

/** Hears what happens with one partner, only ever from inside {@link Endpoint#onPacket}. */
public interface PartnerHandler {
    /** Why a partner is gone. */
    enum Cause {
        /** It has restarted or given up on us. Connecting again may well work. */
        SESSION_ENDED,
        /** Nothing has its endpoint open. */
        ENDPOINT_CLOSED,
        /** Its endpoint belongs to an application with another key. */
        BAD_KEY
    }

    /** A whole message, once and in order. The buffer is good only until the call returns. */
    void onMessage(long match, DirectBuffer buffer, int offset, int length);

    /** Comes last. Messages that were not acknowledged may or may not have arrived. */
    void onBroken(Cause cause);
}

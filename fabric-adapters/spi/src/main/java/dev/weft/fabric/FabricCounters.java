package dev.weft.fabric;

import java.util.concurrent.atomic.AtomicLongArray;

/** Counts a fabric's odd events. Its owner writes, and any thread may read. */
public final class FabricCounters {
    /** What is counted. */
    public enum Event {
        /** A packet was sent again because it was not acknowledged. */
        RETRANSMIT,
        /** The kernel dropped a frame because the receive ring was full. */
        RING_DROP,
        /** A packet arrived that made no sense, and was dropped. */
        MALFORMED,
        /** A packet failed its checksum, and was dropped so that it is sent again. */
        DAMAGED,
        /** A newcomer was turned away because a limit was reached. */
        REFUSED,
        /** One end of a link used TLS, and the other did not. */
        TLS_MISMATCH,
        /** One end's certificate was not from a CA that the other trusts. */
        TLS_UNTRUSTED,
        /** One end's certificate had expired, or was not valid yet. */
        TLS_EXPIRED,
        /** The other end acted as a broker with a client's certificate. */
        TLS_ROLE,
        /** A TLS handshake failed in another way, or took too long. */
        TLS_HANDSHAKE,
        /** A TLS record was forged, repeated or altered, which ended its link. */
        TLS_FORGED,
        /** The other end's certificate was revoked. */
        TLS_REVOKED,
        /** A client had to log in, and its credentials were wrong or missing. */
        LOGIN
    }

    private final AtomicLongArray counts = new AtomicLongArray(Event.values().length);

    /** Counts one. */
    public void increment(Event event) {
        add(event, 1);
    }

    /** Counts several. */
    @SuppressWarnings("EnumOrdinal") // the array is private and sized from the same enum
    public void add(Event event, long count) {
        counts.addAndGet(event.ordinal(), count);
    }

    /** The total so far. */
    @SuppressWarnings("EnumOrdinal")
    public long get(Event event) {
        return counts.get(event.ordinal());
    }
}

package dev.weft.fabric.openmx.api;

/**
 * How an endpoint's frames reach the wire.
 *
 * @param way the one that it uses now
 * @param obstacle for people: why that is not AF_XDP, or else empty
 */
public record MxSending(Way way, String obstacle) {
    /** The ways, of which an endpoint takes the fastest that it can. */
    public enum Way {
        /** An AF_XDP socket. */
        XDP,
        /** A packet socket, since another endpoint or program has the interface's one AF_XDP socket. */
        XDP_TAKEN,
        /** A packet socket, for another reason. */
        PACKET_SOCKET
    }
}

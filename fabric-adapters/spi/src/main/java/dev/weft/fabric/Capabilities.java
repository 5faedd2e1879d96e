package dev.weft.fabric;

/**
 * What a fabric is good for.
 *
 * @param scheme the scheme of its URLs, also its label in metrics
 * @param reach how far away the other end may be
 * @param cost its rank among fabrics that reach the same peer; the lowest wins
 */
public record Capabilities(String scheme, Reach reach, int cost) {
    /** How far a fabric reaches. */
    public enum Reach {
        /** Processes on one host, which share a monotonic clock. */
        HOST,
        /** Hosts on one Ethernet segment. */
        SEGMENT,
        /** Anything that IP routes to. */
        ROUTED
    }
}

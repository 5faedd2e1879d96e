package dev.weft.broker;

/** Why a broker did not pass a message on. */
public enum DropReason {
    /** Nobody wanted it. */
    NO_SUBSCRIBER,
    /** It was waiting for a subscription that was cancelled, or whose client left. */
    SUBSCRIBER_GONE,
    /** It was waiting for a subscription that reached the stall limit. */
    SUBSCRIBER_STALLED,
    /** It was waiting for a peer that left or was lost. */
    PEER_GONE,
    /** It was a large message whose sender went away before the last chunk. */
    UNFINISHED
}

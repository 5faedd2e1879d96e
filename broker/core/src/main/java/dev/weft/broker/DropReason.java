package dev.weft.broker;

import dev.weft.fabric.Internal;

/** Why a broker did not pass a message on. */
@Internal
public enum DropReason {
    /** Nobody wanted it. */
    NO_SUBSCRIBER,
    /** It was waiting for a subscription that was cancelled, or whose client left. */
    SUBSCRIBER_GONE,
    /** It was waiting for a subscription that reached the stall limit. */
    SUBSCRIBER_STALLED,
    /** It was waiting for a peer that left, was lost, or was silent for longer than there was memory for. */
    PEER_GONE,

    /** It was a job for a group that had no member, and no more room. */
    GROUP_OVERFLOW,

    /** It was a job that waited for a group to which no member came back. */
    GROUP_ABANDONED,
    /** It was a large message whose sender went away before the last chunk. */
    UNFINISHED,
    /** It was the oldest in the full buffer of a subscription that asked for that. */
    OVERFLOW_OLDEST,
    /** A later one took its place, for a subscription that keeps the latest of each subject. */
    OVERFLOW_LATEST,
    /** It was in the buffer of a subscription that asked to fail when that is full. */
    OVERFLOW_FAILED,
    /** It was a request that waited for a responder past its timeout. */
    EXPIRED
}

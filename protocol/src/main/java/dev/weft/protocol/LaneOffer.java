package dev.weft.protocol;

import dev.weft.protocol.sbe.Kind;

/**
 * A place at a direct lane.
 *
 * @param slot the reader's number, or {@link #WRITER}
 * @param subscriptionId of a reader, unless it reads replies; for the writer see {@link #isShared}
 * @param otherId for a reader the writer's id, and for the writer the first reader's
 * @param subject empty for replies
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record LaneOffer(long laneId, int slot, int subscriptionId, long otherId, Kind kind, byte[] subject) {
    public static final int WRITER = -1;

    /** For the writer: whether others than the readers want the messages, so that the broker needs a copy of each. */
    public boolean isShared() {
        return slot == WRITER && subscriptionId != 0;
    }
}

package dev.weft.client.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The direct lanes of one subscription. The thread that delivers reads them itself, and only when the subscriber has demand, so
 * a message stays in its lane, where the broker can take it over, until it is wanted. All methods but {@link #add} are for that
 * thread, which also unmaps each lane once it is closed.
 */
final class LaneSupply {
    private static final LaneIn[] NONE = {};

    private volatile LaneIn[] lanes = NONE;
    private int turn;
    private @Nullable LaneIn current;
    private @Nullable Parcel parcel;

    synchronized void add(LaneIn lane) {
        LaneIn[] more = Arrays.copyOf(lanes, lanes.length + 1);
        more[more.length - 1] = lane;
        lanes = more;
    }

    boolean isEmpty() {
        return lanes.length == 0;
    }

    /** A record that was claimed, and still has messages. */
    @Nullable
    Parcel begun() {
        return parcel;
    }

    /** Claims a record from the next lane that has one. */
    @Nullable
    Parcel claim() {
        LaneIn[] all = lanes;
        for (int i = 0; i < all.length && parcel == null; i++) {
            turn = turn + 1 < all.length ? turn + 1 : 0;
            if (isReadable(all[turn])) {
                parcel = all[turn].claim();
                current = parcel == null ? null : all[turn];
            }
        }
        return parcel;
    }

    /** Is done with the claimed record, if there is one. */
    void release() {
        if (current != null) {
            current.reader.release();
            current = null;
            parcel = null;
        }
    }

    boolean hasRecord() {
        for (LaneIn lane : lanes) {
            if (isReadable(lane) && lane.reader.hasRecord()) {
                return true;
            }
        }
        return false;
    }

    /** Has the writers ring, and the polling thread signal, at the next record. Returns false if there is one already. */
    boolean watch() {
        for (LaneIn lane : lanes) {
            if (isReadable(lane)) {
                lane.reader.awaitRecord();
                lane.isWatched = true;
            }
        }
        return !hasRecord();
    }

    @SuppressWarnings("ReferenceEquality") // lanes have no other
    void unmapClosed() {
        for (LaneIn lane : lanes) {
            if (lane.isClosed && lane != current) {
                remove(lane);
                lane.unmap();
            }
        }
    }

    private synchronized void remove(LaneIn lane) {
        lanes = Arrays.stream(lanes).filter(other -> !other.equals(lane)).toArray(LaneIn[]::new);
    }

    private static boolean isReadable(LaneIn lane) {
        return lane.isReached && !lane.isClosed;
    }
}

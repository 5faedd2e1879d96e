package dev.weft.client.internal.lane;

import dev.weft.client.internal.message.MessageBatch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The direct lanes of one subscription. The thread that delivers reads them itself, and only when the subscriber has demand, so
 * a message stays in its lane, where the broker can take it over, until it is wanted. All methods but {@link #add} are for that
 * thread, which also unmaps each lane once it is closed.
 */
public final class LaneSupply {
    private static final LaneReader[] NONE = {};

    private volatile LaneReader[] lanes = NONE;
    private int turn;
    private @Nullable LaneReader current;
    private @Nullable MessageBatch batch;

    public synchronized void add(LaneReader lane) {
        LaneReader[] more = Arrays.copyOf(lanes, lanes.length + 1);
        more[more.length - 1] = lane;
        lanes = more;
    }

    public boolean isEmpty() {
        return lanes.length == 0;
    }

    /** A record that was claimed, and still has messages. */
    @Nullable
    public MessageBatch begun() {
        return batch;
    }

    /** Claims a record from the next lane that has one. */
    @Nullable
    public MessageBatch claim() {
        LaneReader[] all = lanes;
        for (int i = 0; i < all.length && batch == null; i++) {
            turn = turn + 1 < all.length ? turn + 1 : 0;
            if (isReadable(all[turn])) {
                batch = all[turn].claim();
                current = batch == null ? null : all[turn];
            }
        }
        return batch;
    }

    /** Is done with the claimed record, if there is one. */
    public void release() {
        if (current != null) {
            current.reader.release();
            current = null;
            batch = null;
        }
    }

    public boolean hasRecord() {
        for (LaneReader lane : lanes) {
            if (isReadable(lane) && lane.reader.hasRecord()) {
                return true;
            }
        }
        return false;
    }

    /** Has the writers ring, and the polling thread signal, at the next record. Returns false if there is one already. */
    public boolean watch() {
        for (LaneReader lane : lanes) {
            if (isReadable(lane)) {
                lane.reader.awaitRecord();
                lane.isWatched = true;
            }
        }
        return !hasRecord();
    }

    @SuppressWarnings("ReferenceEquality") // lanes have no other
    public void unmapClosed() {
        for (LaneReader lane : lanes) {
            if (lane.isClosed && lane != current) {
                remove(lane);
                lane.unmap();
            }
        }
    }

    private synchronized void remove(LaneReader lane) {
        lanes = Arrays.stream(lanes).filter(other -> !other.equals(lane)).toArray(LaneReader[]::new);
    }

    private static boolean isReadable(LaneReader lane) {
        return lane.isReached && !lane.isClosed;
    }
}

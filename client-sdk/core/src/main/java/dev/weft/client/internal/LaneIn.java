package dev.weft.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Commons;
import dev.weft.protocol.LaneOffer;
import dev.weft.protocol.lane.LaneRecord;
import dev.weft.protocol.lane.Ring;
import dev.weft.protocol.lane.RingReader;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** This client's place as a reader of a direct lane. */
final class LaneIn {
    final long id;
    final int slot;
    final RingReader reader;

    /** The subscription, unless the lane has replies. */
    final @Nullable Delivery delivery;

    /** Whether the messages that came before the lane have been delivered. For the thread that delivers. */
    boolean isReached;

    /** Whether the polling thread is to signal the delivery when the writer has rung. */
    volatile boolean isWatched;

    /** Once it is set, the polling thread does not touch the memory again. */
    volatile boolean isClosed;

    private final Commons.Region region;
    private final Commons.Bell bell;
    private final Parcel parcel = new Parcel();

    LaneIn(LaneOffer offer, Commons.Region region, Commons.Bell bell, @Nullable Delivery delivery, NanoClock clock) {
        id = offer.laneId();
        slot = offer.slot();
        this.region = region;
        this.bell = bell;
        this.delivery = delivery;
        reader = new RingReader(new Ring(region.memory()), slot, bell::ring, clock);
        parcel.subject = new String(offer.subject(), UTF_8);
        parcel.senderId = offer.otherId();
    }

    /** The next record, which must be released when its messages have been delivered. */
    @Nullable
    Parcel claim() {
        LaneRecord record = reader.claim();
        if (record == null) {
            return null;
        }
        parcel.show(record);
        return parcel;
    }

    /** Needs the client's lock. */
    void close() {
        isClosed = true;
        bell.close();
    }

    /** For the thread that reads, after {@link #close}. */
    void unmap() {
        region.close();
    }
}

package dev.weft.client.internal.lane;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.internal.message.MessageBatch;
import dev.weft.fabric.Commons;
import dev.weft.protocol.LaneOffer;
import dev.weft.protocol.lane.LaneRecord;
import dev.weft.protocol.lane.Ring;
import dev.weft.protocol.lane.RingReader;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** This client's place as a reader of a direct lane. */
public final class LaneReader {
    public final long id;
    public final int slot;
    public final RingReader reader;

    /** Whether the messages that came before the lane have been delivered. For the thread that delivers. */
    public boolean isReached;

    /** Whether the polling thread is to signal the delivery when the writer has rung. */
    public volatile boolean isWatched;

    /** Once it is set, the polling thread does not touch the memory again. */
    public volatile boolean isClosed;

    private final Commons.Region region;
    private final Commons.Bell bell;
    private final MessageBatch batch = new MessageBatch();

    public LaneReader(LaneOffer offer, Commons.Region region, Commons.Bell bell, NanoClock clock) {
        id = offer.laneId();
        slot = offer.slot();
        this.region = region;
        this.bell = bell;

        reader = new RingReader(new Ring(region.memory()), slot, bell::ring, clock);
        batch.subject = new String(offer.subject(), UTF_8);
        batch.senderId = offer.otherId();
    }

    /** The next record, which must be released when its messages have been delivered. */
    @Nullable
    public MessageBatch claim() {
        LaneRecord record = reader.claim();
        if (record == null) {
            return null;
        }
        batch.show(record);
        return batch;
    }

    /** Needs the client's lock. */
    public void close() {
        isClosed = true;
        bell.close();
    }

    /** For the thread that reads, after {@link #close}. */
    public void unmap() {
        region.close();
    }
}

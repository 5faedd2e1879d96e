package dev.weft.client.internal.subscribe;

import dev.weft.client.internal.lane.LaneReader;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.MessageBatch;
import dev.weft.fabric.Commons;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.LaneOffer;
import dev.weft.protocol.sbe.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The direct lanes that this client reads. Every method needs the client's lock, except where it says so. */
public final class LaneReaders {
    private static final int REPLIES_PER_CYCLE = 256;

    private final EventLoop loop;
    private final List<Reading> all = new ArrayList<>();

    /** The deliveries whose lanes the polling thread reads. Replaced whole, since it does so without the lock. */
    private volatile Delivery[] inline = {};

    /** It has no delivery if the lane has replies. */
    private record Reading(LaneReader lane, @Nullable Delivery delivery) {}

    public LaneReaders(EventLoop loop) {
        this.loop = loop;
    }

    public void onOffer(LaneOffer offer, @Nullable Delivery delivery, Commons commons, ControlWriter control) {
        if (delivery == null && offer.kind() != Kind.REPLY) {
            return; // the broker is about to hear that the subscription has ended
        }
        Commons.Bell bell = commons.listen(offer.laneId(), offer.slot());
        Commons.Region region = null;
        LaneReader lane;
        try {
            region = commons.open(offer.laneId());
            lane = new LaneReader(offer, region, bell, loop.clock);
        } catch (RuntimeException e) {
            CloseHelper.closeAll(bell, region);
            throw e;
        }
        all.add(new Reading(lane, delivery));
        Runnable answer = () -> {
            if (!lane.isClosed) {
                control.laneAnswer(lane.id, lane.slot, true);
            }
        };
        if (delivery == null) {
            answer.run();
        } else {
            delivery.addLane(lane);
            delivery.addAction(() -> loop.change(answer));
            listInline();
        }
    }

    public void onOpen(long laneId, int slot) {
        for (Reading each : all) {
            if (each.lane.id == laneId && each.lane.slot == slot && each.delivery != null) {
                each.delivery.addAction(() -> each.lane.isReached = true);
            }
        }
    }

    public void onClosed(long laneId) {
        close(each -> each.lane.id == laneId);
    }

    public void closeAll() {
        close(each -> true);
    }

    /** Reads replies, and signals the deliveries whose writers have rung. Returns the amount of work. */
    public int doWork(Consumer<MessageBatch> onReply) {
        int work = 0;
        for (int i = 0; i < all.size(); i++) {
            Reading each = all.get(i);
            if (each.delivery == null) {
                work += readReplies(each.lane, onReply);
            } else if (each.lane.isWatched && !each.lane.reader.isAwaiting()) {
                each.lane.isWatched = false;
                each.delivery.signal();
            }
        }
        return work;
    }

    /** For the polling thread, without the lock. */
    public int pollInline() {
        int work = 0;
        for (Delivery delivery : inline) {
            work += delivery.pollLanes();
        }
        return work;
    }

    /** Has the writers of the lanes that the polling thread reads ring it, and returns whether it may sleep. */
    public boolean prepareToSleep() {
        boolean idle = true;
        for (int i = 0; i < all.size(); i++) {
            LaneReader lane = all.get(i).lane;
            if (all.get(i).delivery == null) {
                lane.reader.awaitRecord();
                idle &= !lane.reader.hasRecord();
            } else {
                idle &= !lane.isWatched || lane.reader.isAwaiting();
            }
        }
        for (Delivery delivery : inline) {
            idle &= delivery.watchLanes();
        }
        return idle;
    }

    /** The subscription takes nothing more. */
    void leave(Delivery delivery) {
        if (delivery.lanes != null) {
            close(each -> delivery.equals(each.delivery));
        }
    }

    private static int readReplies(LaneReader lane, Consumer<MessageBatch> onReply) {
        int replies = 0;
        for (MessageBatch reply = lane.claim();
                reply != null;
                reply = replies < REPLIES_PER_CYCLE ? lane.claim() : null) {
            onReply.accept(reply);
            lane.reader.release();
            replies++;
        }
        return replies;
    }

    private void close(Predicate<Reading> which) {
        for (Reading each : all.stream().filter(which).toList()) {
            all.remove(each);
            each.lane.close();
            if (each.delivery == null) {
                each.lane.unmap();
            } else {
                each.delivery.signal();
            }
        }
        listInline();
    }

    private void listInline() {
        inline = all.stream()
                .map(Reading::delivery)
                .filter(delivery -> delivery != null && delivery.isInline())
                .distinct()
                .toArray(Delivery[]::new);
    }
}

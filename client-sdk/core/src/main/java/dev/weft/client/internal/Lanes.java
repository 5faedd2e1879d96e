package dev.weft.client.internal;

import dev.weft.fabric.Commons;
import dev.weft.fabric.FabricException;
import dev.weft.protocol.Body;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.LaneOffer;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.sbe.Kind;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The direct lanes that the present broker has given this client. Every method needs the client's lock, except where it says so. */
final class Lanes {
    private static final System.Logger LOG = System.getLogger(Lanes.class.getName());
    private static final int REPLIES_PER_CYCLE = 256;

    private final ClientAgent agent;
    private final Map<Object, LaneOut> byKey = new HashMap<>();
    private final List<LaneOut> outs = new ArrayList<>();
    private final List<LaneIn> ins = new ArrayList<>();
    private @Nullable String latestName;
    private @Nullable LaneOut latest;

    /** The deliveries whose lanes the polling thread reads. Replaced whole, since it does so without the lock. */
    private volatile Delivery[] inline = {};

    Lanes(ClientAgent agent) {
        this.agent = agent;
    }

    void onOffer(LaneOffer offer, Commons commons, ControlWriter control) {
        try {
            if (offer.slot() == LaneOffer.WRITER) {
                write(offer, commons, control);
            } else {
                read(offer, commons, control);
            }
        } catch (FabricException | ProtocolException e) {
            LOG.log(Level.DEBUG, e::getMessage);
            control.laneAnswer(offer.laneId(), offer.slot(), false);
        }
    }

    void onOpen(long laneId, int slot) {
        outs.stream()
                .filter(lane -> lane.id == laneId && slot == LaneOffer.WRITER)
                .forEach(LaneOut::onOpen);
        for (LaneIn lane : ins) {
            if (lane.id == laneId && lane.slot == slot && lane.delivery != null) {
                lane.delivery.addAction(() -> lane.isReached = true);
            }
        }
    }

    void onClosed(long laneId) {
        List.copyOf(outs).stream().filter(lane -> lane.id == laneId).forEach(LaneOut::end);
        closeReaders(lane -> lane.id == laneId);
    }

    /** The subscription takes nothing more. */
    void leave(Delivery delivery) {
        if (delivery.lanes != null) {
            closeReaders(lane -> delivery.equals(lane.delivery));
        }
    }

    void closeAll() {
        List.copyOf(outs).forEach(LaneOut::end);
        closeReaders(lane -> true);
    }

    void forget(LaneOut lane) {
        latestName = null;
        outs.remove(lane);
        byKey.remove(lane.key, lane);
    }

    boolean hasWriters() {
        return !outs.isEmpty();
    }

    /** The lane for messages that go by their subject. */
    @SuppressWarnings("ReferenceEquality") // a miss only costs the look-up
    @Nullable
    LaneOut to(Topic topic) {
        if (outs.isEmpty() || Envelope.isDirect(topic.kind)) {
            return null;
        }
        if (topic.name != latestName) {
            latestName = topic.name;
            latest = byKey.get(topic.name);
        }
        return latest;
    }

    /** Replies have no order among themselves, so one that does not fit now goes through the broker. */
    boolean tryReply(long requesterId, Topic topic, Body body) {
        LaneOut lane = outs.isEmpty() ? null : byKey.get(requesterId);
        if (lane == null || body.length() > lane.writer.maxLength()) {
            return false;
        }
        return lane.write(topic, body, 0) == 0 && lane.commitCall();
    }

    void commitAll() {
        for (int i = outs.size() - 1; i >= 0; i--) {
            outs.get(i).commit();
        }
    }

    boolean hasUncommitted() {
        for (int i = 0; i < outs.size(); i++) {
            if (outs.get(i).hasUncommitted()) {
                return true;
            }
        }
        return false;
    }

    /** Reads replies, and signals the deliveries whose writers have rung. Returns the amount of work. */
    int doWork() {
        int work = 0;
        for (int i = 0; i < ins.size(); i++) {
            LaneIn lane = ins.get(i);
            if (lane.delivery == null) {
                work += readReplies(lane);
            } else if (lane.isWatched && !lane.reader.isAwaiting()) {
                lane.isWatched = false;
                lane.delivery.signal();
            }
        }
        return work;
    }

    /** For the polling thread, without the lock. */
    int pollInline() {
        int work = 0;
        for (Delivery delivery : inline) {
            work += delivery.pollLanes();
        }
        return work;
    }

    /** Has the writers of the lanes that the polling thread reads ring it, and returns whether it may sleep. */
    boolean prepareToSleep() {
        boolean idle = true;
        for (int i = 0; i < ins.size(); i++) {
            LaneIn lane = ins.get(i);
            if (lane.delivery == null) {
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

    private void write(LaneOffer offer, Commons commons, ControlWriter control) {
        var lane = new LaneOut(agent, control, offer, commons);
        latestName = null;
        outs.add(lane);
        byKey.put(lane.key, lane);
        if (offer.kind() == Kind.REPLY) {
            lane.answer();
        }
    }

    private void read(LaneOffer offer, Commons commons, ControlWriter control) {
        Delivery delivery = agent.subscriptions.find(offer.subscriptionId());
        if (delivery == null && offer.kind() != Kind.REPLY) {
            return; // the broker is about to hear that the subscription has ended
        }
        Commons.Bell bell = commons.listen(offer.laneId(), offer.slot());
        Commons.Region region = null;
        LaneIn lane;
        try {
            region = commons.open(offer.laneId());
            lane = new LaneIn(offer, region, bell, delivery, agent.clock);
        } catch (RuntimeException e) {
            CloseHelper.closeAll(bell, region);
            throw e;
        }
        ins.add(lane);
        Runnable answer = () -> {
            if (!lane.isClosed) {
                control.laneAnswer(lane.id, lane.slot, true);
            }
        };
        if (delivery == null) {
            answer.run();
        } else {
            delivery.addLane(lane);
            delivery.addAction(() -> agent.change(answer));
            listInline();
        }
    }

    private int readReplies(LaneIn lane) {
        int replies = 0;
        for (Parcel reply = lane.claim(); reply != null; reply = replies < REPLIES_PER_CYCLE ? lane.claim() : null) {
            agent.requests.onAnswer(reply);
            lane.reader.release();
            replies++;
        }
        return replies;
    }

    private void closeReaders(Predicate<LaneIn> which) {
        for (LaneIn lane : ins.stream().filter(which).toList()) {
            ins.remove(lane);
            lane.close();
            if (lane.delivery == null) {
                lane.unmap();
            } else {
                lane.delivery.signal();
            }
        }
        listInline();
    }

    private void listInline() {
        inline = ins.stream()
                .map(lane -> lane.delivery)
                .filter(delivery -> delivery != null && delivery.isInline())
                .distinct()
                .toArray(Delivery[]::new);
    }
}

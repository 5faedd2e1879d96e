package dev.weft.client.internal.lane;

import dev.weft.client.internal.message.Subject;
import dev.weft.client.internal.message.Topic;
import dev.weft.fabric.Commons;
import dev.weft.protocol.Body;
import dev.weft.protocol.Channel;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.LaneOffer;
import dev.weft.protocol.sbe.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The direct lanes that this client writes. Every method needs the client's lock. */
public final class LaneWriters {
    final Owner owner;

    private final Map<Object, LaneWriter> byKey = new HashMap<>();
    private final List<LaneWriter> all = new ArrayList<>();
    private @Nullable Subject latestSubject;
    private @Nullable LaneWriter latest;

    /** Who answers for the messages. */
    public interface Owner {
        /** Published messages have become visible to the readers of a lane that is not shared. */
        void onCommitted(Topic topic);

        /** Whether the session takes messages, as it does not during a move. */
        boolean isSending();

        /** Sets room in the session aside for the copy of a message in a shared lane, if its subject may be sent to now. */
        boolean tryReserve(Topic topic, int cost);

        /** Sends the broker its copy of a message that the readers have. */
        void copy(Topic topic, Body payload);

        /** Takes the messages that a lane could not commit, ahead of all that wait. */
        void putBack(Topic topic, List<byte[]> payloads);
    }

    public LaneWriters(Owner owner) {
        this.owner = owner;
    }

    public void onOffer(LaneOffer offer, Commons commons, Channel channel) {
        var lane = new LaneWriter(this, channel, offer, commons);
        latestSubject = null;
        all.add(lane);
        byKey.put(lane.key, lane);
        if (offer.kind() == Kind.REPLY) {
            lane.answer();
        }
    }

    public void onOpen(long laneId) {
        all.stream().filter(lane -> lane.id == laneId).forEach(LaneWriter::onOpen);
    }

    public void onClosed(long laneId) {
        List.copyOf(all).stream().filter(lane -> lane.id == laneId).forEach(LaneWriter::end);
    }

    public void closeAll() {
        List.copyOf(all).forEach(LaneWriter::end);
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    /** The lane for messages that go by their subject. */
    public @Nullable LaneWriter to(Topic topic) {
        if (all.isEmpty() || Envelope.isDirect(topic.kind)) {
            return null;
        }
        if (!topic.subject.equals(latestSubject)) {
            latestSubject = topic.subject;
            latest = byKey.get(topic.name());
        }
        return latest;
    }

    /** Replies have no order among themselves, so one that does not fit now goes through the broker. */
    public boolean tryReply(long requesterId, Topic topic, Body body) {
        LaneWriter lane = all.isEmpty() ? null : byKey.get(requesterId);
        return lane != null
                && body.length() <= lane.writer.maxLength()
                && lane.write(topic, body, 0) == 0
                && lane.commitCall(topic);
    }

    public void commitAll() {
        for (int i = all.size() - 1; i >= 0; i--) {
            all.get(i).commit();
        }
    }

    public boolean hasUncommitted() {
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).hasUncommitted()) {
                return true;
            }
        }
        return false;
    }

    void forget(LaneWriter lane) {
        latestSubject = null;
        all.remove(lane);
        byKey.remove(lane.key, lane);
    }
}

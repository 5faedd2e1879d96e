package dev.weft.client.internal.lane;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.internal.message.Topic;
import dev.weft.fabric.Commons;
import dev.weft.protocol.Body;
import dev.weft.protocol.Channel;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.LaneOffer;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Wire;
import dev.weft.protocol.lane.Ring;
import dev.weft.protocol.lane.RingWriter;
import dev.weft.protocol.sbe.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.agrona.CloseHelper;
import org.agrona.collections.IntIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * This client's place as the writer of a direct lane. Every method needs the client's lock.
 *
 * <p>In a shared lane, each message that is committed also goes to the broker, for those that do not read the lane. The broker keeps such
 * copies from the readers until the writer says that it has left.
 */
public final class LaneWriter {
    /** In place of an offset: the message has to wait. */
    public static final int WAIT = -1;

    /** In place of an offset: the lane has ended, and the message goes to the broker. */
    public static final int ENDED = -2;

    final long id;

    /** The subject, or for replies the requester's id. */
    final Object key;

    public final RingWriter writer;

    private final LaneWriters lanes;
    private final ControlWriter control;
    private final Outbound outbound;
    private final boolean isShared;
    private final IntIntConsumer copier = this::copy;
    private final Body copy = Body.of(new byte[0]);
    private final byte[] copyBytes;
    private final Kind kind;
    private final Commons.Region region;
    private final List<Commons.Bell> bells = new ArrayList<>();
    private Stage stage = Stage.OFFERED;

    /** That of the open record. */
    private @Nullable Topic topic;

    /** The length of the message that a user is writing in place, or -1. */
    private int claimed = -1;

    /** Whether a commit found a claim open. The next claim may follow so soon that every commit does. */
    private boolean commitIsOwed;

    private int reservedCost;

    private enum Stage {
        OFFERED,
        ANSWERED,
        OPEN,
        ENDED
    }

    LaneWriter(LaneWriters lanes, Channel channel, LaneOffer offer, Commons commons) {
        this.lanes = lanes;
        control = channel.control();
        outbound = channel.outbound();
        isShared = offer.isShared();
        copyBytes = new byte[isShared ? Wire.MAX_RECORD_LENGTH : 0];
        id = offer.laneId();
        kind = offer.kind();
        key = kind == Kind.REPLY ? (Object) offer.otherId() : new String(offer.subject(), UTF_8);
        region = commons.open(id);
        try {
            var ring = new Ring(region.memory());
            writer = new RingWriter(ring, slot -> bells.get(slot).ring());
            for (int slot = 0; slot < ring.readers(); slot++) {
                bells.add(commons.connect(id, slot));
            }
        } catch (RuntimeException e) {
            CloseHelper.closeAll(bells);
            region.close();
            throw e;
        }
    }

    /** Whether messages may be added to the open record without the lock. */
    public boolean mayLend() {
        return isOpen() && !isShared;
    }

    public boolean isOpen() {
        return stage == Stage.OPEN;
    }

    boolean hasUncommitted() {
        return writer.uncommitted() > (claimed < 0 ? 0 : 1);
    }

    /** Says that all earlier messages have gone to the broker. */
    void answer() {
        stage = Stage.ANSWERED;
        control.laneAnswer(id, LaneOffer.WRITER, true);
    }

    void onOpen() {
        stage = Stage.OPEN;
    }

    /** Ends it, for a message that it cannot carry, and returns {@link #ENDED}. */
    public int decline() {
        end();
        return ENDED;
    }

    /** Copies the message that is next in order into the open record, and returns zero, {@link #WAIT} or {@link #ENDED}. */
    public int write(Topic to, Body body, long publishedNs) {
        int at = reserve(to, body.length(), publishedNs);
        if (at == WAIT && isOpen() && claimed < 0) {
            writer.awaitRoom();
            at = reserve(to, body.length(), publishedNs);
        }
        if (at < 0) {
            return at;
        }
        body.copyTo(writer.memory(), at);
        return 0;
    }

    /** Like {@link #write}, but returns where the payload goes. The user writes it without the lock, until {@link #endClaim}. */
    public int claim(Topic to, int length, long publishedNs) {
        int at = reserve(to, length, publishedNs);
        if (at >= 0) {
            claimed = length;
        }
        return at;
    }

    /** Returns false if the lane has ended meanwhile, in which case the caller copies the message out and calls {@link #unmap}. */
    public boolean endClaim(boolean keeps) {
        recall();
        int length = claimed;
        claimed = -1;
        if (stage == Stage.ENDED) {
            return false;
        }
        if (!keeps) {
            writer.retract(length);
        }
        if (commitIsOwed) {
            commit();
        }
        return true;
    }

    /** Shows the open record to the readers, as soon as no user is writing to it. If the lane has ended, it goes to the outbox. */
    void commit() {
        recall();
        Topic sent = topic;
        commitIsOwed = claimed >= 0 && hasUncommitted();
        if (claimed >= 0) {
            return;
        }
        if (writer.uncommitted() == 0 || sent == null) {
            unreserve();
        } else if (!tryCommit()) {
            end();
        } else if (kind == Kind.PUBLISH && !isShared) {
            lanes.owner.onCommitted(sent);
        }
    }

    /** Like {@link #commit}, for the one message of a call, which stays with the caller if the lane has ended. */
    public boolean commitCall(Topic call) {
        long position = writer.position();
        if (tryCommit()) {
            call.laneId = id;
            call.lanePosition = position;
            return true;
        }
        writer.takeBack();
        end();
        return false;
    }

    void end() {
        if (stage == Stage.ENDED) {
            return;
        }
        recall();
        stage = Stage.ENDED;
        unreserve();
        control.laneAnswer(id, LaneOffer.WRITER, false);
        lanes.forget(this);
        if (claimed >= 0) {
            writer.retract(claimed);
        }
        if (writer.uncommitted() > 0) {
            lanes.owner.putBack(Objects.requireNonNull(topic), writer.takeBack());
        }
        CloseHelper.closeAll(bells);
        if (claimed < 0) {
            unmap();
        }
    }

    public void unmap() {
        region.close();
    }

    @SuppressWarnings("ReferenceEquality") // a miss only starts a new record
    private int reserve(Topic to, int length, long publishedNs) {
        recall();
        if ((kind != Kind.REPLY && to.kind != kind)
                || length > writer.maxLength()
                || (isShared && !Outbound.fitsRecord(to.length(), length))) {
            decline();
        } else if (writer.isClosed()) {
            end();
        } else if (stage == Stage.OFFERED) {
            answer();
        } else if (stage == Stage.OPEN && claimed < 0) {
            int at = to == topic && publishedNs == 0 && writer.uncommitted() > 0
                    ? writer.extend(length)
                    : RingWriter.NO_ROOM;
            at = at == RingWriter.NO_ROOM ? begin(to, length, publishedNs) : at;
            return at < 0 || !isShared || reserveCopy(to, length) ? at : WAIT;
        }
        return stage == Stage.ENDED ? ENDED : WAIT;
    }

    private boolean reserveCopy(Topic to, int length) {
        int cost = Wire.cost(to.length()) + length;
        boolean isReserved = lanes.owner.tryReserve(to, cost);
        if (isReserved) {
            reservedCost += cost;
        } else {
            writer.retract(length);
        }
        return isReserved;
    }

    private void unreserve() {
        outbound.reserve(-reservedCost);
        reservedCost = 0;
    }

    private boolean tryCommit() {
        if (!isShared) {
            return writer.commit();
        }
        if (!lanes.owner.isSending() || !writer.commit()) {
            return false;
        }
        unreserve();
        writer.forEachPayload(copier);
        return true;
    }

    private void copy(int at, int length) {
        writer.memory().getBytes(at, copyBytes, 0, length);
        lanes.owner.copy(Objects.requireNonNull(topic), copy.reuse(copyBytes, length));
    }

    private void recall() {
        if (writer.isLent()) {
            claimed = writer.recall();
        }
    }

    private int begin(Topic to, int length, long publishedNs) {
        commit();
        if (stage == Stage.ENDED) {
            return ENDED;
        }
        topic = to;
        int at = writer.begin(to, length, publishedNs);
        return at == RingWriter.NO_ROOM ? WAIT : at;
    }
}

package dev.weft.client.internal.publish;

import dev.weft.client.internal.lane.LaneWriter;
import dev.weft.client.internal.lane.LaneWriters;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.Topic;
import dev.weft.client.internal.session.BrokerSession;
import dev.weft.protocol.Body;
import dev.weft.protocol.sbe.Kind;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the message that is next in its series to its lane or to the session, if it may go now. Every method needs the client's lock. */
final class MessageWriter implements LaneWriters.Owner {
    final LaneWriters lanes = new LaneWriters(this);

    private final EventLoop loop;
    private final Sequencer sequencer;
    private final StreamCopies copies;
    private final PendingQueues queues;

    /** Null while there is no broker, or the client is moving. */
    @Nullable
    BrokerSession session;

    /** How many large messages are on their way in chunks. */
    int transfers;

    private long putBacks;

    MessageWriter(EventLoop loop, Sequencer sequencer, StreamCopies copies, PendingQueues queues) {
        this.loop = loop;
        this.sequencer = sequencer;
        this.copies = copies;
        this.queues = queues;
    }

    @Override
    public void putBack(Topic topic, List<byte[]> payloads) {
        for (int i = payloads.size() - 1; i >= 0; i--) {
            queues.putAhead(topic, Body.of(payloads.get(i)), PendingMessage.Sender.NOBODY);
        }
        putBacks++;
        loop.wake();
    }

    @Override
    public void onCommitted(Topic topic) {
        sequencer.onSentWithNoCopy(topic);
    }

    @Override
    public boolean isSending() {
        return session != null;
    }

    @Override
    public boolean tryReserve(Topic topic, int cost) {
        BrokerSession out = session;
        if (out == null || !out.outbound.hasRoom() || !tryPass(out, topic, cost, false)) {
            return false;
        }
        out.outbound.reserve(cost);
        return true;
    }

    @Override
    public void copy(Topic topic, Body payload) {
        write(Objects.requireNonNull(session), topic, payload, 0, sequencer.numberFor(topic), false, 0);
    }

    /** One that has a number already is sent again. A lane could not tell that, nor keep a message from its stream. */
    boolean tryWrite(Topic topic, Body payload, long ticket, long oldNumber, long publishedNs) {
        BrokerSession out = session;
        if (out == null) {
            return false;
        }
        LaneWriter lane = lanes.to(topic);
        if (lane != null) {
            long putBacksBefore = putBacks;
            int result = oldNumber != 0 || copies.isCaptured(topic)
                    ? lane.decline()
                    : lane.write(topic, payload, publishedNs);
            if (result == 0 && (topic.kind == Kind.PUBLISH || lane.commitCall(topic))) {
                return true;
            }
            if (result == LaneWriter.WAIT || putBacks != putBacksBefore) {
                return false;
            }
        }
        boolean needsCopy = oldNumber == 0 && copies.isNeeded(topic, payload);
        if (topic.isLarge(payload) || !out.outbound.hasRoom() || !tryPass(out, topic, topic.cost(payload), needsCopy)) {
            return false;
        }
        write(
                out,
                topic,
                payload,
                ticket,
                oldNumber == 0 ? sequencer.numberFor(topic) : oldNumber,
                needsCopy,
                publishedNs);
        return true;
    }

    /** Begins to send it in chunks, if it is a large one. */
    boolean tryOffer(PendingMessage message) {
        BrokerSession out = session;
        Topic topic = message.topic;
        if (out == null
                || !topic.isLarge(message.payload)
                || lanes.to(topic) != null
                || !out.outbound.hasRoomForTransfer()) {
            return false;
        }
        message.needsCopy = message.number == 0 && copies.isNeeded(topic, message.payload);
        if (!tryPass(out, topic, topic.cost(message.payload), message.needsCopy)) {
            return false;
        }
        Topic marked = message.needsCopy ? topic.stored() : topic;
        message.number = message.number == 0 ? sequencer.numberFor(topic) : message.number;
        message.transfer = out.outbound.offer(
                marked.envelope, message.payload, sequencer.callId(marked, message.number), message.publishedNs);
        transfers++;
        return true;
    }

    /** Its last chunk is in the session. */
    void onTransferred(PendingMessage message) {
        onWritten(
                Objects.requireNonNull(session),
                message.topic,
                message.payload,
                message.ticket,
                message.number,
                message.needsCopy);
    }

    /** Ends its transfer, if it has one. */
    void withdraw(PendingMessage message) {
        if (message.transfer != null && session != null) {
            session.outbound.withdraw(message.transfer);
            transfers--;
        }
    }

    private boolean tryPass(BrokerSession out, Topic topic, int cost, boolean needsCopy) {
        return out.rules.permits(topic)
                && !sequencer.holds(topic)
                && !(needsCopy && copies.holds(topic))
                && (!topic.canBeHeld() || out.credit.tryPass(topic.subject.flow, cost));
    }

    private void write(
            BrokerSession out,
            Topic topic,
            Body payload,
            long ticket,
            long number,
            boolean needsCopy,
            long publishedNs) {
        Topic marked = needsCopy ? topic.stored() : topic;
        out.outbound.send(marked.envelope, payload, sequencer.callId(marked, number), publishedNs);
        onWritten(out, topic, payload, ticket, number, needsCopy);
    }

    private void onWritten(BrokerSession out, Topic topic, Body payload, long ticket, long number, boolean needsCopy) {
        sequencer.onSent(needsCopy ? topic.stored() : topic, payload, number, out);
        if (needsCopy) {
            copies.add(topic, payload, ticket);
        }
    }
}

package dev.weft.client.internal.publish;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.lane.LaneWriter;
import dev.weft.client.internal.lane.LaneWriters;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.CallKey;
import dev.weft.client.internal.message.Topic;
import dev.weft.client.internal.metrics.Meters;
import dev.weft.client.internal.session.BrokerSession;
import dev.weft.client.internal.session.SendingRules;
import dev.weft.client.internal.stream.StreamRoutes;
import dev.weft.fabric.Text;
import dev.weft.protocol.Body;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.sbe.Kind;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * The client's way out. A message that is held, has no room or is large waits in a queue for its subject or call, which keeps
 * that in order and lets the others pass. Every method needs the client's lock.
 */
public final class Outbox implements PendingQueues.Server {
    public final Flushes flushes;
    public final Sequencer sequencer;
    public final StreamCopies copies;
    public final Completions completions;
    public final LaneWriters lanes;

    final EventLoop loop;
    final @Nullable Meters meters;
    final Sampler sampler;
    final Set<FluxPublish> feeds = new LinkedHashSet<>();

    private final MemoryPool singles;
    private final PendingQueues queues = new PendingQueues();
    private final MessageWriter writer;
    private final ArrayDeque<PendingMessage> left = new ArrayDeque<>();
    private final Map<PendingMessage, WeftException> refused = new HashMap<>();
    private long lastTicket;
    private boolean abandoned;

    /** The key is the secret from which its publisher id is made. */
    public Outbox(EventLoop loop, @Nullable Meters meters, long key, long maxSinglesBytes) {
        this.loop = loop;
        this.meters = meters;
        singles = new MemoryPool(maxSinglesBytes);
        flushes = new Flushes(loop.workers);
        sequencer = new Sequencer(key, loop.clock, queues, flushes, maxSinglesBytes);
        copies = new StreamCopies(loop, flushes, queues);
        completions = new Completions(loop.workers, copies);
        writer = new MessageWriter(loop, sequencer, copies, queues);
        lanes = writer.lanes;
        sampler = new Sampler(loop.clock);
    }

    /** Sends through this session from now on. */
    public void resume(BrokerSession next) {
        writer.session = next;
        queues.makeAllReady();
    }

    /** Lets messages wait, takes back the large ones that are under way, and asks the broker to confirm the rest. */
    public void pause() {
        drain();
        lanes.commitAll();
        BrokerSession last = writer.session;
        if (last != null) {
            for (PendingMessage first : queues.firsts()) {
                writer.withdraw(first);
                first.transfer = null;
                first.number = sequencer.isResent(first) ? first.number : 0;
            }
            writer.session = null;
            sequencer.checkpoint(last, isIdle());
        }
    }

    /** Drops the messages of calls, which have ended, and makes ready to send again what is not confirmed. */
    public void onBreak(WeftException cause) {
        pause();
        queues.removeIf(message -> Envelope.isDirect(message.topic.kind))
                .forEach(message -> message.sender.onFailed(cause));
        sequencer.onBreak(cause);
    }

    boolean isHeld(Topic topic) {
        BrokerSession out = writer.session;
        return out == null
                || sequencer.holds(topic)
                || (topic.canBeHeld() && out.credit.isHeld(topic.subject.flow) && lanes.to(topic) == null);
    }

    boolean trySend(Topic topic, Body payload, long publishedNs) {
        if (queues.has(topic) || !writer.tryWrite(topic, payload, lastTicket + 1, 0, publishedNs)) {
            return false;
        }
        lastTicket++;
        countSent(topic, payload.length());
        return true;
    }

    /** The lane that the next message to this subject can be written to, if there is one. */
    @Nullable
    LaneWriter openLaneTo(Topic topic) {
        LaneWriter lane = writer.session == null ? null : lanes.to(topic);
        return lane != null && lane.isOpen() && !queues.has(topic) && !copies.isCaptured(topic) ? lane : null;
    }

    /** Sends the one answer to a request through the lane to its requester, if there is one with room. */
    public boolean tryReplyByLane(long requesterId, Topic topic, Body payload) {
        boolean isSent = lanes.tryReply(requesterId, topic, payload);
        if (isSent) {
            countSent(topic, payload.length());
        }
        return isSent;
    }

    /** Needs no lock. */
    void countSent(Topic topic, int length) {
        if (meters != null) {
            meters.onSent(topic, length);
        }
    }

    /** Sends a small message of a call, now or as soon as there is room. */
    public void tell(Kind kind, CallKey call, Body payload) {
        send(Topic.of(kind, call), payload, PendingMessage.Sender.NOBODY);
    }

    /** Sends a message now or later, and tells the sender either way. Returns the message if it waits. */
    @Nullable
    public PendingMessage send(Topic topic, Body payload, PendingMessage.Sender sender) {
        long publishedNs = topic.canBeHeld() ? sampler.sample() : 0;
        if (!trySend(topic, payload, publishedNs)) {
            return enqueue(topic, payload, publishedNs, sender);
        }
        sender.onSent();
        return null;
    }

    /** Puts a message in its queue. Returns null if the sender was told that too much is waiting. */
    @Nullable
    PendingMessage enqueue(Topic topic, Body payload, long publishedNs, PendingMessage.Sender sender) {
        if (sender.isSingle() && !singles.tryTake(topic.cost(payload))) {
            sender.onFailed(new WeftException(
                    Reason.HELD,
                    "%d bytes already wait to be published, so the message to %s was not sent. Wait for earlier publishes, or publish a Flux."
                            .formatted(singles.used(), Text.quoted(topic.name()))));
            return null;
        }
        var message = new PendingMessage(topic, payload, sender, ++lastTicket, publishedNs);
        if (sender.isSingle()) {
            message.deadlineNs =
                    loop.clock.nanoTime() + loop.options.publishTimeout().toNanos();
        }
        if (queues.add(message)) {
            writer.tryOffer(message);
        }
        BrokerSession out = writer.session;
        if (out != null && (!out.rules.permits(topic) || copies.isInUse() || out.credit.startsSlowly())) {
            loop.wake(); // in case it is to fail, or to ask for the next round
        }
        return message;
    }

    /** Takes a message back, unless it has left. */
    public void withdraw(PendingMessage message) {
        if (!hasLeft(message) && queues.remove(message)) {
            forget(message);
        }
    }

    public void flush(MonoSink<Void> sink) {
        lanes.commitAll();
        if (isConfirmed()) {
            loop.workers.execute(sink::success);
        } else {
            flushes.add(lastTicket, sink);
            advanceFlushes();
        }
    }

    /** Whether every live broker is known to have the messages that it wants, but for those that failed. */
    public boolean isConfirmed() {
        return queues.isEmpty()
                && copies.isEmpty()
                && !abandoned
                && flushes.isAllSynced()
                && (writer.session == null || sequencer.isKnownIdle())
                && !flushes.hasUntoldLoss()
                && !lanes.hasUncommitted();
    }

    /** Whether no flush waits, and no message but for credit. */
    boolean isSettled() {
        return !queues.hasReady() && !flushes.areBehindMessages();
    }

    public boolean hasReady() {
        return queues.hasReady();
    }

    public boolean hasFeeds() {
        return !feeds.isEmpty();
    }

    /** Whether a message waits that is not on its way in chunks. */
    public boolean isHoldingBack() {
        return queues.count() > writer.transfers;
    }

    public boolean hasTransfers() {
        return writer.transfers > 0;
    }

    public long lastTicket() {
        return lastTicket;
    }

    /** A number that changes while the messages up to this one leave and are confirmed. */
    public long progressUpTo(long ticket) {
        return (copies.isEmpty() ? flushes.synced() : copies.progress())
                - queues.all()
                        .filter(message -> message.ticket <= ticket)
                        .mapToLong(message -> message.topic.cost(message.payload)
                                - (message.transfer == null ? 0 : message.transfer.sent()))
                        .sum();
    }

    /** Sends what can go now, and returns how much did. */
    public int drain() {
        int work = queues.serve(this);
        if (work > 0) {
            lanes.commitAll();
            tellSenders();
        }
        BrokerSession out = writer.session;
        if (out != null && out.credit.awaitsRound() && flushes.synced() == flushes.asked()) {
            sequencer.checkpoint(out, false);
        }
        advanceFlushes();
        return work;
    }

    @Override
    public boolean canSend() {
        BrokerSession out = writer.session;
        return out != null && (out.outbound.hasRoom() || writer.transfers > 0 || !lanes.isEmpty());
    }

    @Override
    public boolean awaitCredit(PendingMessage next, Runnable action) {
        return next.transfer == null
                && next.topic.canBeHeld()
                && lanes.to(next.topic) == null
                && Objects.requireNonNull(writer.session).credit.await(next.topic.subject.flow, action);
    }

    /** Has the broker confirm what was sent, and fails the single publishes that have waited too long to start. */
    public void tick(long nowNs) {
        sampler.tick();
        if (writer.session != null) {
            writer.session.credit.tick();
            sequencer.checkpoint(writer.session, queues.isEmpty() && copies.isEmpty() && !flushes.hasSentSince());
        }
        if (singles.used() == 0) {
            return;
        }
        for (PendingMessage message : queues.overdue(nowNs)) {
            withdraw(message);
            var cause = new WeftException(
                    Reason.HELD,
                    "The message to %s was held for %d ms by a slow subscriber, or a broker that is full or away, and was not sent. Try again, or raise the publish timeout."
                            .formatted(
                                    Text.quoted(message.topic.name()),
                                    loop.options.publishTimeout().toMillis()));
            message.sender.onFailed(cause);
            flushes.onFailed(message.ticket, cause);
        }
    }

    /** Takes nothing more from any Flux. What they have emitted is still sent. */
    public void stopFeeds(WeftException cause) {
        List.copyOf(feeds).forEach(feed -> feed.stop(cause));
    }

    public void failAll(WeftException cause) {
        stopFeeds(cause);
        List<PendingMessage> all = queues.removeIf(message -> true);
        writer.session = null;
        abandoned |= all.stream().anyMatch(message -> message.topic.kind == Kind.PUBLISH);
        all.forEach(message -> message.sender.onFailed(cause));
        flushes.failAll(cause);
    }

    /** Senders are told after the walk over the queues, since they may send more. */
    @Override
    public int serve(ArrayDeque<PendingMessage> queue) {
        BrokerSession out = Objects.requireNonNull(writer.session);
        int work = 0;
        for (PendingMessage next = queue.peek(); next != null; next = queue.peek()) {
            WeftException refusal = refusalOf(next, out);
            if (refusal != null) {
                refused.put(next, refusal);
            } else if (next.transfer == null) {
                if (!writer.tryWrite(next.topic, next.payload, next.ticket, next.number, next.publishedNs)) {
                    if (next.equals(queue.peek())) {
                        return writer.tryOffer(next) ? work + 1 : work;
                    }
                    continue; // a lane has ended, and put its last messages back
                }
            } else if (!hasLeft(next)) {
                return work;
            } else {
                writer.onTransferred(next);
            }
            forget(queue.remove());
            left.add(next);
            work++;
        }
        return work;
    }

    /** Its size was checked before, but perhaps against another broker. */
    private @Nullable WeftException refusalOf(PendingMessage message, BrokerSession out) {
        WeftException unstored = message.number == 0 ? copies.pollFailure(message.topic) : null;
        if (unstored != null) {
            return unstored;
        }
        if (out.rules.permits(message.topic)) {
            return message.topic.refusalOf(message.payload, out.broker().maxMessageLength());
        }
        out.control.denied(message.topic.subject.bytes);
        return SendingRules.denial(message.topic);
    }

    private void tellSenders() {
        for (PendingMessage message = left.poll(); message != null; message = left.poll()) {
            WeftException refusal = refused.isEmpty() ? null : refused.remove(message);
            if (refusal == null) {
                if (message.ticket != 0) { // what is put back was counted before
                    countSent(message.topic, message.payload.length());
                }
                message.sender.onSent();
            } else {
                message.sender.onFailed(refusal);
                flushes.onFailed(message.ticket, refusal);
            }
        }
    }

    private void forget(PendingMessage message) {
        if (message.sender.isSingle()) {
            singles.give(message.topic.cost(message.payload));
        }
        writer.withdraw(message);
    }

    private boolean isIdle() {
        return queues.isEmpty() && copies.isEmpty() && feeds.isEmpty();
    }

    private void advanceFlushes() {
        if (flushes.areBehindMessages()) {
            lanes.commitAll();
        }
        if (writer.session != null && flushes.areBehindMessages() && !lanes.hasUncommitted()) {
            long oldestTicket = Math.min(queues.oldestTicket(), copies.oldestTicket());
            if (flushes.isAnyDueBefore(oldestTicket)) {
                sequencer.checkpoint(writer.session, isIdle());
                flushes.onSentBefore(oldestTicket);
            }
        }
    }

    private static boolean hasLeft(PendingMessage message) {
        return message.transfer != null && message.transfer.isDone();
    }

    /** Without a session it cannot tell what it may publish to, and knows no route. */
    public StreamRoutes streamRoutes() {
        return copies.routes(subject -> writer.session != null && writer.session.rules.permits(subject));
    }
}

package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Text;
import dev.weft.protocol.Body;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.sbe.Kind;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.ToIntFunction;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * The client's way out. A message that is held, has no room or is large waits in a queue for its subject or call, which keeps
 * that in order and lets the others pass. Every method needs the client's lock.
 */
final class Outbox {
    final Flushes flushes;
    final Numbering numbering;
    final StreamCopies copies;
    final Sampler sampler;
    final Set<Feed> feeds = new LinkedHashSet<>();

    private final ClientAgent agent;
    private final NanoClock clock;
    private final Executor workers;
    private final MemoryPool singles;
    private final Duration timeout;
    private final Queues queues = new Queues();
    private final ToIntFunction<ArrayDeque<Waiting>> drainOne = this::drain;
    private final ArrayDeque<Waiting> left = new ArrayDeque<>();
    private final Map<Waiting, WeftException> refused = new HashMap<>();

    /** Null while there is no broker, or the client is moving. */
    private @Nullable Line line;

    private long lastTicket;
    private int transfers;
    private long putBacks;
    private boolean abandoned;

    Outbox(ClientAgent agent, long maxSinglesBytes) {
        this.agent = agent;
        clock = agent.clock;
        workers = agent.workers;
        timeout = agent.options.publishTimeout();
        singles = new MemoryPool(maxSinglesBytes);
        flushes = new Flushes(workers);
        numbering = new Numbering(agent.nextKey(), clock, queues, flushes, maxSinglesBytes);
        copies = new StreamCopies(agent, flushes);
        sampler = new Sampler(clock);
    }

    /** Sends through this line from now on. */
    void resume(Line next) {
        line = next;
    }

    /** Lets messages wait, takes back the large ones that are under way, and asks the broker to confirm the rest. */
    void pause() {
        drain();
        agent.lanes.commitAll();
        Line last = line;
        line = null;
        if (last != null) {
            for (Waiting first : queues.firsts()) {
                if (first.transfer != null) {
                    last.outbound.withdraw(first.transfer);
                    first.transfer = null;
                    first.number = numbering.isResent(first) ? first.number : 0;
                }
            }
            transfers = 0;
            numbering.checkpoint(last, isIdle());
        }
    }

    /** Drops the messages of calls, which have ended, and makes ready to send again what is not confirmed. */
    void onBreak(WeftException cause) {
        pause();
        queues.removeIf(message -> Envelope.isDirect(message.topic.kind))
                .forEach(message -> message.sender.onFailed(cause));
        numbering.onBreak(cause);
    }

    boolean isHeld(Topic topic) {
        return line == null || numbering.holds(topic) || (line.holds.covers(topic) && agent.lanes.to(topic) == null);
    }

    boolean trySend(Topic topic, Body payload, long publishedNs) {
        if (queues.has(topic) || !tryWrite(topic, payload, lastTicket + 1, 0, publishedNs)) {
            return false;
        }
        lastTicket++;
        agent.countSent(topic, payload.length());
        return true;
    }

    /** The lane that the next message to this subject can be written to, if there is one. */
    @Nullable
    LaneOut openLaneTo(Topic topic) {
        LaneOut lane = line == null ? null : agent.lanes.to(topic);
        return lane != null && lane.isOpen() && !queues.has(topic) && !copies.isCaptured(topic) ? lane : null;
    }

    /** Takes the messages that a lane could not commit, ahead of all that wait. */
    void putBack(Topic topic, List<byte[]> payloads) {
        for (int i = payloads.size() - 1; i >= 0; i--) {
            queues.putAhead(topic, Body.of(payloads.get(i)), Waiting.Sender.NOBODY);
        }
        putBacks++;
        agent.wake();
    }

    /** Sends a small message of a call, now or as soon as there is room. */
    void tell(Kind kind, CallKey call, Body payload) {
        send(Topic.of(kind, call), payload, Waiting.Sender.NOBODY);
    }

    /** Sends a message now or later, and tells the sender either way. Returns the message if it waits. */
    @Nullable
    Waiting send(Topic topic, Body payload, Waiting.Sender sender) {
        long publishedNs = topic.canBeHeld() ? sampler.sample() : 0;
        if (!trySend(topic, payload, publishedNs)) {
            return enqueue(topic, payload, publishedNs, sender);
        }
        sender.onSent();
        return null;
    }

    /** Puts a message in its queue. Returns null if the sender was told that too much is waiting. */
    @Nullable
    Waiting enqueue(Topic topic, Body payload, long publishedNs, Waiting.Sender sender) {
        if (sender.isSingle() && !singles.tryTake(topic.cost(payload))) {
            sender.onFailed(new WeftException(
                    Reason.HELD,
                    "%d bytes already wait to be published, so the message to %s was not sent. Wait for earlier publishes, or publish a Flux."
                            .formatted(singles.used(), Text.quoted(topic.name))));
            return null;
        }
        var message = new Waiting(topic, payload, sender, ++lastTicket, publishedNs);
        if (sender.isSingle()) {
            message.deadlineNs = clock.nanoTime() + timeout.toNanos();
        }
        if (queues.add(message)) {
            tryOffer(message);
        }
        if (line != null && (!line.rules.permits(topic) || copies.isInUse())) {
            agent.wake(); // in case it is to fail
        }
        return message;
    }

    /** Takes a message back, unless it has left. */
    void withdraw(Waiting message) {
        if (!hasLeft(message) && queues.remove(message)) {
            forget(message);
        }
    }

    void flush(MonoSink<Void> sink) {
        agent.lanes.commitAll();
        if (isConfirmed()) {
            workers.execute(sink::success);
        } else {
            flushes.add(lastTicket, sink);
            advanceFlushes();
        }
    }

    /** Whether every live broker is known to have the messages that it wants, but for those that failed. */
    boolean isConfirmed() {
        return queues.isEmpty()
                && copies.isEmpty()
                && !abandoned
                && flushes.isAllSynced()
                && (line == null || numbering.isKnownIdle())
                && !flushes.hasUntoldLoss()
                && !agent.lanes.hasUncommitted();
    }

    /** Whether no message and no flush waits. */
    boolean isSettled() {
        return queues.isEmpty() && !flushes.areBehindMessages();
    }

    boolean isEmpty() {
        return queues.isEmpty();
    }

    /** Whether a message waits that is not on its way in chunks. */
    boolean isHoldingBack() {
        return queues.count() > transfers;
    }

    boolean hasTransfers() {
        return transfers > 0;
    }

    long lastTicket() {
        return lastTicket;
    }

    /** A number that changes while the messages up to this one leave and are confirmed. */
    long progressUpTo(long ticket) {
        return (copies.isEmpty() ? flushes.synced() : copies.progress())
                - queues.all()
                        .filter(message -> message.ticket <= ticket)
                        .mapToLong(message -> message.topic.cost(message.payload)
                                - (message.transfer == null ? 0 : message.transfer.sent()))
                        .sum();
    }

    /** Sends what can go now, and returns how much did. */
    int drain() {
        int work = 0;
        if (line != null
                && !queues.isEmpty()
                && (line.outbound.hasRoom() || transfers > 0 || agent.lanes.hasWriters())) {
            work = queues.serve(drainOne);
            if (work > 0) {
                agent.lanes.commitAll();
            }
            tellSenders();
        }
        advanceFlushes();
        return work;
    }

    /** Has the broker confirm what was sent, and fails the single publishes that have waited too long to start. */
    void tick(long nowNs) {
        if (line != null) {
            numbering.checkpoint(line, queues.isEmpty() && copies.isEmpty() && !flushes.hasSentSince());
        }
        if (singles.used() == 0) {
            return;
        }
        for (Waiting message : queues.overdue(nowNs)) {
            withdraw(message);
            var cause = new WeftException(
                    Reason.HELD,
                    "The message to %s was held for %d ms by a slow subscriber, or a broker that is full or away, and was not sent. Try again, or raise the publish timeout."
                            .formatted(Text.quoted(message.topic.name), timeout.toMillis()));
            message.sender.onFailed(cause);
            flushes.onFailed(message.ticket, cause);
        }
    }

    /** Takes nothing more from any Flux. What they have emitted is still sent. */
    void stopFeeds(WeftException cause) {
        List.copyOf(feeds).forEach(feed -> feed.stop(cause));
    }

    void failAll(WeftException cause) {
        stopFeeds(cause);
        List<Waiting> all = queues.removeIf(message -> true);
        line = null;
        abandoned |= all.stream().anyMatch(message -> message.topic.kind == Kind.PUBLISH);
        all.forEach(message -> message.sender.onFailed(cause));
        flushes.failAll(cause);
    }

    /** Senders are told after the walk over the queues, since they may send more. */
    private int drain(ArrayDeque<Waiting> queue) {
        Line out = Objects.requireNonNull(line);
        int work = 0;
        for (Waiting next = queue.peek(); next != null; next = queue.peek()) {
            WeftException refusal = refusalOf(next, out);
            if (refusal != null) {
                refused.put(next, refusal);
            } else if (next.transfer == null) {
                if (!tryWrite(next.topic, next.payload, next.ticket, next.number, next.publishedNs)) {
                    if (next.equals(queue.peek())) {
                        return tryOffer(next) ? work + 1 : work;
                    }
                    continue; // a lane has ended, and put its last messages back
                }
            } else if (!hasLeft(next)) {
                return work;
            } else {
                numbering.onSent(next.needsCopy ? next.topic.stored() : next.topic, next.payload, next.number, out);
                if (next.needsCopy) {
                    copies.add(next.topic, next.payload, next.ticket);
                }
            }
            forget(queue.remove());
            left.add(next);
            work++;
        }
        return work;
    }

    /** Its size was checked before, but perhaps against another broker. */
    private @Nullable WeftException refusalOf(Waiting message, Line out) {
        WeftException unstored = message.number == 0 ? copies.pollFailure(message.topic) : null;
        if (unstored != null) {
            return unstored;
        }
        if (out.rules.permits(message.topic)) {
            return message.topic.refusalOf(message.payload, out.broker().maxMessageLength());
        }
        out.control.denied(message.topic.subject);
        return SendingRules.denial(message.topic);
    }

    private void tellSenders() {
        for (Waiting message = left.poll(); message != null; message = left.poll()) {
            WeftException refusal = refused.isEmpty() ? null : refused.remove(message);
            if (refusal == null) {
                if (message.ticket != 0) { // what is put back was counted before
                    agent.countSent(message.topic, message.payload.length());
                }
                message.sender.onSent();
            } else {
                message.sender.onFailed(refusal);
                flushes.onFailed(message.ticket, refusal);
            }
        }
    }

    /** For the message that is next in its series. One that has a number already is sent again. A lane could not tell that, nor keep a message from its stream. */
    private boolean tryWrite(Topic topic, Body payload, long ticket, long oldNumber, long publishedNs) {
        Line out = line;
        LaneOut lane = out == null ? null : agent.lanes.to(topic);
        if (lane != null && (oldNumber != 0 || copies.isCaptured(topic))) {
            lane.decline();
            lane = null;
        }
        if (lane != null) {
            long putBacksBefore = putBacks;
            int result = lane.write(topic, payload, publishedNs);
            if (result == 0 && (topic.kind == Kind.PUBLISH || commitRequest(lane, topic))) {
                return true;
            }
            if (result == LaneOut.WAIT || putBacks != putBacksBefore) {
                return false;
            }
        }
        return out != null && tryWrite(out, topic, payload, ticket, oldNumber, publishedNs);
    }

    private boolean tryWrite(Line out, Topic topic, Body payload, long ticket, long oldNumber, long publishedNs) {
        boolean needsCopy = oldNumber == 0 && copies.isNeeded(topic, payload);
        if (!out.rules.permits(topic)
                || numbering.holds(topic)
                || (needsCopy && copies.holds(topic))
                || topic.isLarge(payload)
                || !out.outbound.hasRoom()
                || !out.holds.tryPass(topic, topic.cost(payload))) {
            return false;
        }
        long number = oldNumber == 0 ? numbering.numberFor(topic) : oldNumber;
        Topic marked = needsCopy ? topic.stored() : topic;
        out.outbound.send(marked.envelope, payload, numbering.callId(marked, number), publishedNs);
        numbering.onSent(marked, payload, number, out);
        if (needsCopy) {
            copies.add(topic, payload, ticket);
        }
        return true;
    }

    private boolean commitRequest(LaneOut lane, Topic topic) {
        long position = lane.writer.position();
        boolean committed = lane.commitCall();
        if (committed) {
            agent.requests.onSentByLane(topic.callId(), lane.id, position);
        }
        return committed;
    }

    private boolean tryOffer(Waiting message) {
        boolean needsCopy = message.number == 0 && copies.isNeeded(message.topic, message.payload);
        Topic topic = needsCopy ? message.topic.stored() : message.topic;
        if (line == null
                || !topic.isLarge(message.payload)
                || (needsCopy && copies.holds(topic))
                || !line.rules.permits(topic)
                || numbering.holds(topic)
                || agent.lanes.to(topic) != null
                || !line.outbound.hasRoomForTransfer()
                || !line.holds.tryPass(topic, topic.cost(message.payload))) {
            return false;
        }
        message.needsCopy = needsCopy;
        message.number = message.number == 0 ? numbering.numberFor(topic) : message.number;
        message.transfer = line.outbound.offer(
                topic.envelope, message.payload, numbering.callId(topic, message.number), message.publishedNs);
        transfers++;
        return true;
    }

    private void forget(Waiting message) {
        if (message.sender.isSingle()) {
            singles.give(message.topic.cost(message.payload));
        }
        if (message.transfer != null && line != null) {
            line.outbound.withdraw(message.transfer);
            transfers--;
        }
    }

    private boolean isIdle() {
        return queues.isEmpty() && copies.isEmpty() && feeds.isEmpty();
    }

    private void advanceFlushes() {
        if (flushes.areBehindMessages()) {
            agent.lanes.commitAll();
        }
        if (line != null && flushes.areBehindMessages() && !agent.lanes.hasUncommitted()) {
            long oldestTicket = Math.min(queues.oldestTicket(), copies.oldestTicket());
            if (flushes.isAnyDueBefore(oldestTicket)) {
                numbering.checkpoint(line, isIdle());
                flushes.onSentBefore(oldestTicket);
            }
        }
    }

    private static boolean hasLeft(Waiting message) {
        return message.transfer != null && message.transfer.isDone();
    }
}

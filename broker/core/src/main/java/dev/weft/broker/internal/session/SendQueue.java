package dev.weft.broker.internal.session;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.Congestion;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Transfer;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.Trouble;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The way out to one subscription, peer or client's calls, with the messages that wait for credit or room there.
 *
 * <p>They leave in order, except that a large message travels in a {@link TransferQueue}. Only messages with its subject wait
 * behind it; the rest pass between its chunks.
 */
public final class SendQueue {
    /** Reached only by an end that keeps asking for answers and reads nothing. */
    private static final int MAX_FENCES = 200_000;

    boolean isScheduled;
    boolean isBacklogged;
    boolean hasHeld;

    final SessionEndpoint endpoint;

    private final Outbound outbound;
    private final int subscriptionId;
    private final SendQueues queues;

    // Apart, so that large messages which wait for room at a peer do not hold the small ones that pass them.
    private final Congestion small;
    private final Congestion large;

    private final ArrayDeque<QueuedMessage> queue = new ArrayDeque<>(1);
    private final List<TransferQueue> transferQueues = new ArrayList<>(0);
    private final ArrayDeque<Fence> fences = new ArrayDeque<>(1);
    private long credit;
    private long enqueued;
    private long dequeued;
    private long queuedBytes;
    private long droppableBytes;
    private long delivered;
    private long creditsReceived;
    private long lastGapPosition = -1;
    private boolean strictOrder;

    /** What is done once this many messages have been dequeued. */
    private record Fence(long position, Runnable action) {}

    /** An endpoint's own queue has the subscription id 0 and credit without end: its allowance alone limits it. */
    public SendQueue(SessionEndpoint endpoint, int subscriptionId, long credit) {
        this.endpoint = endpoint;
        this.outbound = endpoint.channel.outbound();
        this.subscriptionId = subscriptionId;
        this.credit = credit;
        queues = endpoint.queues;
        small = new Congestion(queues.holds, endpoint.holder, subscriptionId != 0, !endpoint.isPeer());
        large = new Congestion(queues.holds, endpoint.holder, false, !endpoint.isPeer());
    }

    /** Lets nothing pass a large message, for a receiver that counts messages to say which it has taken. */
    public void keepStrictOrder() {
        strictOrder = true;
    }

    /** Whether a message would leave at once. */
    public boolean isReady() {
        return isEmpty() && credit > 0 && outbound.hasRoom();
    }

    public long size() {
        return enqueued - dequeued;
    }

    public long queuedBytes() {
        return queuedBytes;
    }

    /** The part of that which holds nobody, since only subscriptions that drop want it. */
    public long droppableBytes() {
        return droppableBytes;
    }

    public boolean hasCredit() {
        return credit > 0;
    }

    /** Without credit, it waits until it is given some. */
    boolean needsTurn() {
        return !isEmpty() && (credit > 0 || !transferQueues.isEmpty());
    }

    public long delivered() {
        return delivered;
    }

    /** Is also told of what has passed it by, in a lane. */
    public void countDelivered(long messages, long payloadBytes) {
        delivered += messages;
        endpoint.messagesOut += messages;
        endpoint.traffic().out().count(messages, payloadBytes);
    }

    /** Leaves the receiver's allowance as the only limit. */
    public void ignoreCredit() {
        credit = Long.MAX_VALUE / 2;
        endpoint.schedule(this);
    }

    public boolean isEmpty() {
        return enqueued == dequeued;
    }

    public boolean isHolding() {
        return small.isHolding() || large.isHolding();
    }

    /** Whether it has held publishers since a tick last found it empty. The others need no tick. */
    public boolean hasHeld() {
        return hasHeld;
    }

    public boolean hasFences() {
        return !fences.isEmpty();
    }

    public void holdPublishers(boolean holding) {
        small.holdPublishers(holding);
        large.holdPublishers(holding);
    }

    /** That of the oldest message that is not yet all in the session, or the highest there can be. */
    public long oldestSerial() {
        long oldest = queue.isEmpty() ? Long.MAX_VALUE : queue.element().serial;
        for (int i = 0; i < transferQueues.size(); i++) {
            oldest = Math.min(oldest, transferQueues.get(i).first().serial);
        }
        return oldest;
    }

    void tick() {
        if (hasHeld) {
            long overdraft = Math.max(0, -credit);
            small.tick(overdraft);
            large.tick(overdraft);
        }
    }

    /** A number that changes whenever the receiver takes anything. */
    public long progress() {
        long progress = dequeued + creditsReceived;
        for (int i = 0; i < transferQueues.size(); i++) {
            progress += transferQueues.get(i).sent();
        }
        return progress;
    }

    public void addCredit(int bytes) {
        credit += bytes;
        creditsReceived++;
        small.onTaken(bytes);
        large.onTaken(bytes);
        endpoint.schedule(this);
    }

    public boolean trySend(MessageView message, String fabric) {
        if (!isReady()) {
            return false;
        }
        credit -= message.cost();
        outbound.forward(message, subscriptionId);
        onSent(message.count(), message.payloadBytes(), message.publishedNs(), fabric);
        return true;
    }

    /** With no pattern, the message holds nobody. */
    public void enqueue(QueuedMessage message, byte @Nullable [] pattern) {
        if (message.largePayload == null && isReady()) {
            forward(message);
            onSent(message.count, message.payloadBytes, message.publishedNs, message.fabric);
            return;
        }
        message.retain();
        queue.add(message);
        enqueued++;
        queuedBytes += message.weight();
        endpoint.waitingMessages++;
        if (message.policy == Policy.HOLD) {
            hasHeld |= congestionOf(message).onEnqueued(message, pattern);
        } else {
            droppableBytes += message.weight();
        }
        queues.onEnqueued(this);
        endpoint.schedule(this);
        endpoint.onQueued(message);
    }

    /** Acts behind the messages that are here now, and ahead of all that come later. */
    public void fence(Runnable action) {
        if (isEmpty()) {
            action.run();
        } else if (fences.size() < MAX_FENCES) {
            fences.add(new Fence(enqueued, action));
        } else {
            endpoint.session().cutOff("One end stopped reading, and " + MAX_FENCES + " answers piled up.");
        }
    }

    /** Tells the subscriber, behind the messages that came before the gap. */
    public void reportGap(String detail) {
        if (isEmpty() || lastGapPosition != enqueued) {
            lastGapPosition = isEmpty() ? -1 : enqueued;
            fence(() -> endpoint.control().notice(subscriptionId, Trouble.GAP, detail));
        }
    }

    /** Sends what there is room for, and returns the amount of work. */
    public int drain() {
        int work = 0;
        for (int i = transferQueues.size() - 1; i >= 0; i--) {
            work += drain(transferQueues.get(i));
            if (transferQueues.get(i).isEmpty()) {
                queues.recycle(transferQueues.remove(i));
            }
        }
        for (QueuedMessage next = queue.peek(); next != null && !isBehindFence(); next = queue.peek()) {
            TransferQueue transfers = transferQueueOf(next);
            if (transfers != null) {
                transfers.waiting.add(queue.remove());
            } else if (!canSend(next)) {
                break;
            } else if (next.largePayload == null) {
                send(queue.remove());
            } else {
                transfers = queues.obtainTransferQueue();
                transfers.waiting.add(queue.remove());
                transferQueues.add(transfers);
                drain(transfers);
            }
            work++;
        }
        return work;
    }

    /** Drops what waits, and counts it if there is a reason. */
    public void discard(@Nullable DropReason reason) {
        Consumer<QueuedMessage> drop = message -> {
            if (reason != null) {
                queues.counters.countDropped(reason, message.count);
            }
            release(message);
        };
        for (TransferQueue transfers : transferQueues) {
            finishDone(transfers);
            credit += transfers.withdraw(outbound);
            while (!transfers.isEmpty()) {
                drop.accept(transfers.remove());
            }
        }
        transferQueues.clear();
        queue.forEach(drop);
        queue.clear();
        passFences(dequeued);
    }

    /** The messages that have not begun to leave. Those of one subject are in order. */
    public List<QueuedMessage> waiting() {
        var waiting = new ArrayList<QueuedMessage>();
        transferQueues.forEach(transfers -> waiting.addAll(transfers.waiting));
        waiting.addAll(queue);
        return waiting;
    }

    /** Takes back those of the {@link #waiting} messages, and returns them in the same order. The caller releases them. */
    public List<QueuedMessage> recall(Predicate<QueuedMessage> which) {
        var recalled = new ArrayList<QueuedMessage>();
        for (TransferQueue transfers : transferQueues) {
            transfers.waiting.removeIf(message -> which.test(message) && recalled.add(message));
        }
        transferQueues.removeIf(TransferQueue::isEmpty);
        dequeued += recalled.size(); // they were ahead of every fence
        var positions = new LongArrayList();
        long position = enqueued - queue.size();
        for (int left = queue.size(); left > 0; left--, position++) {
            QueuedMessage message = queue.remove();
            if (which.test(message)) {
                recalled.add(message);
                positions.addLong(position);
            } else {
                queue.add(message);
            }
        }
        enqueued -= positions.size();
        int ahead = 0;
        for (int left = fences.size(); left > 0; left--) {
            Fence fence = fences.remove();
            while (ahead < positions.size() && positions.getLong(ahead) < fence.position()) {
                ahead++;
            }
            fences.add(new Fence(fence.position() - ahead, fence.action()));
        }
        recalled.forEach(this::onLeft);
        passFences(dequeued);
        return recalled;
    }

    /** A large message whose last chunk has left is still listed until this. */
    private int finishDone(TransferQueue transfers) {
        int count = 0;
        for (; transfers.isFirstDone(); count++) {
            finish(transfers.remove());
        }
        return count;
    }

    private int drain(TransferQueue transfers) {
        int work = finishDone(transfers);
        for (QueuedMessage next = transfers.waiting.peek(); next != null; next = transfers.waiting.peek()) {
            if (!canSend(next) || !transfers.mayFollow(next, outbound)) {
                break;
            } else if (next.largePayload == null) {
                send(transfers.remove());
            } else {
                credit -= next.weight();
                Transfer transfer = transfers.offerNext(outbound, targetOf(next));
                if (next.relay != null) {
                    next.relay.accept(outbound, transfer);
                }
            }
            work++;
        }
        return work;
    }

    private @Nullable TransferQueue transferQueueOf(QueuedMessage message) {
        for (int i = 0; i < transferQueues.size(); i++) {
            if (strictOrder || message.isInSeriesWith(transferQueues.get(i).first())) {
                return transferQueues.get(i);
            }
        }
        return null;
    }

    private Congestion congestionOf(QueuedMessage message) {
        return message.largePayload == null ? small : large;
    }

    private boolean canSend(QueuedMessage message) {
        return credit > 0 && (message.largePayload == null ? outbound.hasRoom() : outbound.hasRoomForTransfer());
    }

    private void send(QueuedMessage message) {
        forward(message);
        finish(message);
    }

    private void forward(QueuedMessage message) {
        credit -= message.cost;
        outbound.forward(message.record, message.length, message.cost, targetOf(message), message.publishedNs);
    }

    private long targetOf(QueuedMessage message) {
        return subscriptionId == 0 ? message.groupId : subscriptionId;
    }

    private void finish(QueuedMessage message) {
        onSent(message.count, message.payloadBytes, message.publishedNs, message.fabric);
        release(message);
        passFences(dequeued);
    }

    private void passFences(long position) {
        while (!fences.isEmpty() && fences.element().position() <= position) {
            fences.remove().action().run();
        }
    }

    /** Whether the head of the queue came after a fence that still waits for a large message. */
    private boolean isBehindFence() {
        return !fences.isEmpty() && enqueued - queue.size() == fences.element().position();
    }

    private void release(QueuedMessage message) {
        dequeued++;
        onLeft(message);
        message.release();
    }

    private void onLeft(QueuedMessage message) {
        queuedBytes -= message.weight();
        endpoint.waitingMessages--;
        assert queuedBytes >= 0 && dequeued <= enqueued : "more has left a queue than had come";
        if (message.policy == Policy.HOLD) {
            congestionOf(message).onDequeued(message);
        } else {
            droppableBytes -= message.weight();
        }
    }

    private void onSent(int count, int payloadBytes, long publishedNs, String fabric) {
        countDelivered(count, payloadBytes);
        if (publishedNs != 0 && !endpoint.isPeer()) {
            queues.latencies.onDelivery(fabric, Math.max(0, queues.clock.nanoTime() - publishedNs));
        }
    }
}

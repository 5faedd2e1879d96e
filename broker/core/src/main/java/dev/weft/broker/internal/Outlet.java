package dev.weft.broker.internal;

import dev.weft.broker.DropReason;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Transfer;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Trouble;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The way out to one subscription, peer or client's calls, with the messages that wait for credit or room there.
 *
 * <p>They leave in order, except that a large message travels in a {@link Convoy}. Only messages with its subject wait
 * behind it; the rest pass between its chunks.
 */
final class Outlet implements Sink {
    /** Reached only by an end that keeps asking for answers and reads nothing. */
    private static final int MAX_FENCES = 200_000;

    /** Scratch for {@link Route}, so that a peer with several matching patterns gets one copy. */
    boolean matched;

    /** Scratch for {@link Backlog}. */
    boolean listed;

    final Party party;

    private final Outbound outbound;
    private final int subscriptionId;
    private final Hub hub;

    // Apart, so that large messages which wait for room at a peer do not hold the small ones that pass them.
    private final Congestion small;
    private final Congestion large;

    private final ArrayDeque<KeptMessage> queue = new ArrayDeque<>(1);
    private final List<Convoy> convoys = new ArrayList<>(0);
    private final ArrayDeque<Fence> fences = new ArrayDeque<>(1);
    private long credit;
    private long enqueued;
    private long dequeued;
    private long queuedBytes;
    private long delivered;
    private long creditsReceived;
    private long lastGapPosition = -1;
    private boolean strictOrder;

    /** What is done once this many messages have been dequeued. */
    private record Fence(long position, Runnable action) {}

    /** A party's own outlet has the subscription id 0 and credit without end: its allowance alone limits it. */
    Outlet(Party party, int subscriptionId, long credit, Hub hub) {
        this.party = party;
        this.outbound = party.channel.outbound();
        this.subscriptionId = subscriptionId;
        this.credit = credit;
        this.hub = hub;
        small = new Congestion(hub.holds, party.holder, hub.budget.highMark(), !party.isPeer());
        large = new Congestion(hub.holds, party.holder, hub.budget.highMark(), !party.isPeer());
    }

    /** Lets nothing pass a large message, for a receiver that counts messages to say which it has taken. */
    void keepStrictOrder() {
        strictOrder = true;
    }

    /** Whether a message would leave at once. */
    boolean isReady() {
        return isEmpty() && credit > 0 && outbound.hasRoom();
    }

    long size() {
        return enqueued - dequeued;
    }

    long queuedBytes() {
        return queuedBytes;
    }

    long delivered() {
        return delivered;
    }

    /** Is also told of what has passed it by, in a lane. */
    void countDelivered(long messages, long payloadBytes) {
        delivered += messages;
        party.messagesOut += messages;
        party.traffic().out().count(messages, payloadBytes);
    }

    /** Leaves the receiver's allowance as the only limit. */
    void ignoreCredit() {
        credit = Long.MAX_VALUE / 2;
    }

    boolean isEmpty() {
        return enqueued == dequeued;
    }

    boolean isHolding() {
        return small.isHolding() || large.isHolding();
    }

    boolean hasFences() {
        return !fences.isEmpty();
    }

    void holdPublishers(boolean holding) {
        small.holdPublishers(holding);
        large.holdPublishers(holding);
    }

    /** That of the oldest message that is not yet all in the session, or the highest there can be. */
    long oldestSerial() {
        long oldest = queue.isEmpty() ? Long.MAX_VALUE : queue.element().serial;
        for (int i = 0; i < convoys.size(); i++) {
            oldest = Math.min(oldest, convoys.get(i).first().serial);
        }
        return oldest;
    }

    void tick() {
        long overdraft = Math.max(0, -credit);
        small.tick(overdraft);
        large.tick(overdraft);
    }

    /** A number that changes whenever the receiver takes anything. */
    long progress() {
        long progress = dequeued + creditsReceived;
        for (int i = 0; i < convoys.size(); i++) {
            progress += convoys.get(i).sent();
        }
        return progress;
    }

    void addCredit(int bytes) {
        credit += bytes;
        creditsReceived++;
        small.onCredit();
        large.onCredit();
    }

    @Override
    public boolean trySend(MessageView message, String fabric) {
        if (!isReady()) {
            return false;
        }
        credit -= message.cost();
        outbound.forward(message, subscriptionId);
        onSent(message.count(), message.payloadBytes(), message.publishedNs(), fabric);
        return true;
    }

    /** With no interest, the message holds nobody. */
    @Override
    public void enqueue(KeptMessage message, @Nullable Interest interest) {
        if (message.largePayload == null && isReady()) {
            forward(message);
            onSent(message.count, message.payloadBytes, message.publishedNs, message.fabric);
            return;
        }
        message.retain();
        queue.add(message);
        enqueued++;
        queuedBytes += message.cost + message.largeLength();
        congestionOf(message).onEnqueued(message, interest);
        hub.backlog.add(this);
        party.onKept(message);
    }

    /** Acts behind the messages that are here now, and ahead of all that come later. */
    void fence(Runnable action) {
        if (isEmpty()) {
            action.run();
        } else if (fences.size() < MAX_FENCES) {
            fences.add(new Fence(enqueued, action));
        } else {
            party.session().cutOff("One end stopped reading, and " + MAX_FENCES + " answers piled up.");
        }
    }

    /** Tells the subscriber, behind the messages that came before the gap. */
    void reportGap(String detail) {
        if (isEmpty() || lastGapPosition != enqueued) {
            lastGapPosition = isEmpty() ? -1 : enqueued;
            fence(() -> party.control().notice(subscriptionId, Trouble.GAP, detail));
        }
    }

    /** Sends what there is room for, and returns the amount of work. */
    int drain() {
        int work = 0;
        for (int i = convoys.size() - 1; i >= 0; i--) {
            work += drain(convoys.get(i));
            if (convoys.get(i).isEmpty()) {
                hub.store.recycle(convoys.remove(i));
            }
        }
        for (KeptMessage next = queue.peek(); next != null && !isBehindFence(); next = queue.peek()) {
            Convoy convoy = convoyOf(next);
            if (convoy != null) {
                convoy.waiting.add(queue.remove());
            } else if (!canSend(next)) {
                break;
            } else if (next.largePayload == null) {
                send(queue.remove());
            } else {
                convoy = hub.store.convoy();
                convoy.waiting.add(queue.remove());
                convoys.add(convoy);
                drain(convoy);
            }
            work++;
        }
        return work;
    }

    /** Drops what waits, and counts it if there is a reason. */
    void discard(@Nullable DropReason reason) {
        Consumer<KeptMessage> drop = message -> {
            if (reason != null) {
                hub.counters.countDropped(reason, message.count);
            }
            release(message);
        };
        for (Convoy convoy : convoys) {
            credit += convoy.withdraw(outbound);
            while (!convoy.isEmpty()) {
                drop.accept(convoy.remove());
            }
        }
        convoys.clear();
        queue.forEach(drop);
        queue.clear();
        passFences(dequeued);
    }

    /** Takes back the jobs and requests that have not begun to leave, the newest first. The caller releases them. */
    List<KeptMessage> recallJobs() {
        var jobs = new ArrayList<KeptMessage>();
        var positions = new LongArrayList();
        long position = enqueued - queue.size();
        for (int left = queue.size(); left > 0; left--, position++) {
            KeptMessage message = queue.remove();
            if (message.groupId == 0 || message.kind == Kind.GAP) {
                queue.add(message);
                continue;
            }
            jobs.add(message);
            positions.addLong(position);
            queuedBytes -= message.cost + message.largeLength();
            congestionOf(message).onDequeued(message);
        }
        enqueued -= jobs.size();
        int ahead = 0;
        for (int left = fences.size(); left > 0; left--) {
            Fence fence = fences.remove();
            while (ahead < positions.size() && positions.getLong(ahead) < fence.position()) {
                ahead++;
            }
            fences.add(new Fence(fence.position() - ahead, fence.action()));
        }
        passFences(dequeued);
        Collections.reverse(jobs);
        return jobs;
    }

    private int drain(Convoy convoy) {
        int work = 0;
        for (; convoy.isFirstDone(); work++) {
            finish(convoy.remove());
        }
        for (KeptMessage next = convoy.waiting.peek(); next != null; next = convoy.waiting.peek()) {
            if (!canSend(next) || !convoy.mayFollow(next, outbound)) {
                break;
            } else if (next.largePayload == null) {
                send(convoy.remove());
            } else {
                credit -= next.cost + next.largeLength();
                Transfer transfer = convoy.offerNext(outbound, targetOf(next));
                if (next.broadcast != null) {
                    next.broadcast.onOffered(party, transfer);
                }
            }
            work++;
        }
        return work;
    }

    private @Nullable Convoy convoyOf(KeptMessage message) {
        for (int i = 0; i < convoys.size(); i++) {
            if (strictOrder || message.isInSeriesWith(convoys.get(i).first())) {
                return convoys.get(i);
            }
        }
        return null;
    }

    private Congestion congestionOf(KeptMessage message) {
        return message.largePayload == null ? small : large;
    }

    private boolean canSend(KeptMessage message) {
        return credit > 0 && (message.largePayload == null ? outbound.hasRoom() : outbound.hasRoomForTransfer());
    }

    private void send(KeptMessage message) {
        forward(message);
        finish(message);
    }

    private void forward(KeptMessage message) {
        credit -= message.cost;
        outbound.forward(message.record, message.length, message.cost, targetOf(message), message.publishedNs);
    }

    private long targetOf(KeptMessage message) {
        return subscriptionId == 0 ? message.groupId : subscriptionId;
    }

    private void finish(KeptMessage message) {
        onSent(message.count, message.payloadBytes, message.publishedNs, message.fabric);
        release(message);
        passFences(dequeued);
    }

    private void passFences(long position) {
        while (!fences.isEmpty() && fences.element().position() <= position) {
            fences.remove().action().run();
        }
    }

    /** Whether the head of the queue came after a fence that still waits for a convoy. */
    private boolean isBehindFence() {
        return !fences.isEmpty() && enqueued - queue.size() == fences.element().position();
    }

    private void release(KeptMessage message) {
        dequeued++;
        queuedBytes -= message.cost + message.largeLength();
        congestionOf(message).onDequeued(message);
        message.release();
    }

    private void onSent(int count, int payloadBytes, long publishedNs, String fabric) {
        countDelivered(count, payloadBytes);
        if (publishedNs != 0 && !party.isPeer()) {
            hub.latencies.onDelivery(fabric, Math.max(0, hub.clock.nanoTime() - publishedNs));
        }
    }
}

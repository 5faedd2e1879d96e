package dev.weft.broker.internal.client;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.flow.RunQueue;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A subscription that never holds a publisher. It is sent only what its subscriber is about to take. The rest waits in a
 * buffer here, where its policy says what gives way, also while its process is paused.
 */
final class BufferedSubscription extends Subscription {
    private final RunQueue queue;

    /** In place of the queue under the policy LATEST. A subject keeps its place when its message is replaced, unless a gap came between. */
    private final Map<String, Latest> latest = new LinkedHashMap<>();

    /** Those that wait behind messages in the buffer. */
    private final ArrayDeque<Gap> gaps = new ArrayDeque<>(0);

    /** Counts the messages that have entered the buffer, and so gives each its place. */
    private long entered;

    private long latestCost;
    private long wanted;
    private long handed;
    private long untoldDrops;
    private boolean overflowed;

    private record Latest(long place, QueuedMessage message) {}

    /** It comes ahead of the message in that place. */
    private record Gap(long place, String detail) {}

    BufferedSubscription(Subscriptions subscriptions, Client client, int id, int credit, Terms terms) {
        super(subscriptions, client, id, credit, terms);
        queue = new RunQueue(subscriptions.messages, run -> {});
    }

    boolean isEmpty() {
        return size() == 0 && sendQueue.isEmpty() && untoldDrops == 0 && (ended || !overflowed);
    }

    /** Whether its policy asks for it to be ended. */
    boolean hasOverflowed() {
        return overflowed;
    }

    @Override
    public boolean trySend(MessageView message, String fabric) {
        if (size() > 0
                || untoldDrops > 0
                || overflowed
                || wanted - handed < message.count()
                || !sendQueue.trySend(message, fabric)) {
            return false;
        }
        handed += message.count();
        return true;
    }

    @Override
    public void enqueue(QueuedMessage run, Interest matched) {
        if (overflowed) {
            subscriptions.counters.countDropped(DropReason.OVERFLOW_FAILED, run.count);
            return;
        }
        queue.add(run);
        entered += run.count;
        if (latest.isEmpty()) {
            doWork();
        }
        if (terms.policy() == Policy.LATEST) {
            keepLatest();
        }
        // The last quarter of a pool is left to those who would otherwise have to wait for it.
        MemoryPool pool = run.payer();
        long mostCost = pool.used() > pool.limit() / 4 * 3 ? 0 : terms.maxBytes();
        while (size() > 1 && (size() > terms.maxMessages() || queue.cost() + latestCost > mostCost)) {
            dropOldest();
        }
        tellGaps();
        subscriptions.watch(this);
    }

    @Override
    public void reportGap(String detail) {
        // Where no message lies between two gaps, one will do.
        if (!gaps.isEmpty() && (gaps.getLast().place() == entered || gaps.size() > size())) {
            gaps.removeLast();
        }
        gaps.add(new Gap(entered, detail));
        tellGaps();
    }

    @Override
    public void onDemand(long taken, long nowWanted) {
        wanted = nowWanted;
    }

    /** The peer has counted them. */
    @Override
    void onShed(long messages) {
        noteDrops(messages);
        subscriptions.watch(this);
    }

    /** Sends what the subscriber wants and has room for, and returns the amount of work. */
    int doWork() {
        int work = 0;
        for (; size() > 0 && handed < wanted && sendQueue.isReady(); work++) {
            handOver();
        }
        if (size() == 0) {
            tellDrops();
        }
        return work;
    }

    /** Gives all its memory back, because publishers wait for that. */
    void shed() {
        sendQueue.drain(); // a large message whose last chunk has left may still be listed
        long unsent = sendQueue.size();
        sendQueue.discard(null);
        handed -= unsent;
        onDropped(unsent);
        while (size() > 0) {
            dropOldest();
        }
        tellGaps();
        tellDrops();
    }

    @Override
    boolean hasStalled(long elapsedNs, boolean memoryExhausted) {
        return false;
    }

    @Override
    public long queuedBytes() {
        return super.queuedBytes() + queue.cost() + latestCost;
    }

    @Override
    void flush() {
        while (size() > 0) {
            handOver();
        }
    }

    @Override
    void end(DropReason reason) {
        subscriptions.counters.countDropped(reason, size());
        while (size() > 0) {
            take().release();
        }
        super.end(reason);
    }

    private long size() {
        return queue.messages() + latest.size();
    }

    private void keepLatest() {
        onDropped(Math.max(0, queue.messages() - 1));
        while (queue.messages() > 1) {
            queue.skip();
        }
        if (!queue.isEmpty()) {
            QueuedMessage message = queue.take();
            latestCost += message.weight();
            String subject = message.subject();
            Latest replaced = latest.get(subject);
            boolean keepsPlace =
                    replaced != null && (gaps.isEmpty() || gaps.getLast().place() <= replaced.place());
            if (!keepsPlace) {
                latest.remove(subject);
            }
            latest.put(subject, new Latest(replaced != null && keepsPlace ? replaced.place() : entered - 1, message));
            if (replaced != null) {
                latestCost -= replaced.message().weight();
                replaced.message().release();
                onDropped(1);
            }
        }
    }

    private void handOver() {
        tellDrops();
        QueuedMessage message = take();
        handed++;
        sendQueue.enqueue(message, null);
        message.release();
        tellGaps();
    }

    private QueuedMessage take() {
        if (latest.isEmpty()) {
            return queue.take();
        }
        Iterator<Latest> oldest = latest.values().iterator();
        QueuedMessage message = oldest.next().message();
        oldest.remove();
        latestCost -= message.weight();
        return message;
    }

    private void dropOldest() {
        if (latest.isEmpty()) {
            queue.skip();
        } else {
            take().release();
        }
        onDropped(1);
    }

    private void onDropped(long messages) {
        noteDrops(messages);
        subscriptions.counters.countDropped(Counters.reasonToDrop(terms.policy()), messages);
    }

    private void noteDrops(long messages) {
        if (terms.policy() == Policy.FAIL) {
            overflowed |= messages > 0;
            wanted = overflowed ? 0 : wanted;
        } else {
            untoldDrops += messages;
        }
    }

    private void tellGaps() {
        while (!gaps.isEmpty() && gaps.element().place() <= firstPlace()) {
            sendQueue.reportGap(gaps.remove().detail());
        }
    }

    private long firstPlace() {
        return latest.isEmpty()
                ? entered - queue.messages()
                : latest.values().iterator().next().place();
    }

    private void tellDrops() {
        if (untoldDrops > 0) {
            long messages = untoldDrops;
            untoldDrops = 0;
            sendQueue.fence(() -> client.control().dropped(id, messages));
        }
    }
}

package dev.weft.broker.internal.mesh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.protocol.sbe.Policy;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;

/**
 * Queues for one peer the messages that only its dropping subscriptions want. They hold no publisher. If the link cannot keep up, the oldest go
 * here, and the peer is told how many, as if its subscriptions had dropped them.
 */
final class Shedder {
    /** How much more is kept for the sake of each subject's latest message. */
    private static final int LATEST_FACTOR = 8;

    private final Peer peer;
    private final Mesh mesh;
    private long keptBytes;

    Shedder(Peer peer, Mesh mesh) {
        this.peer = peer;
        this.mesh = mesh;
    }

    void enqueue(QueuedMessage message, Policy policy) {
        QueuedMessage own = mesh.messages.copy(message);
        own.policy = policy;
        peer.sendQueue.enqueue(own, null);
        own.release();
        long bytes = peer.sendQueue.droppableBytes();
        keptBytes = Math.min(keptBytes, bytes);
        // Each pass looks at the whole queue, so it waits until there is much to drop.
        if (bytes > Math.max(mesh.budget.highMark(), 2 * keptBytes)) {
            shed();
            keptBytes = peer.sendQueue.droppableBytes();
        }
    }

    private void shed() {
        var shed = new LinkedHashMap<Interest, Long>();
        for (QueuedMessage message : peer.sendQueue.recall(oldest()::contains)) {
            mesh.counters.countDropped(
                    message.policy == Policy.LATEST ? DropReason.OVERFLOW_LATEST : DropReason.OVERFLOW_OLDEST,
                    message.count);
            mesh.table.match(message.subject().getBytes(UTF_8), interest -> {
                if (peer.equals(interest.sink) && interest.policy != Policy.HOLD) {
                    shed.merge(interest, (long) message.count, Long::sum);
                }
            });
            message.release();
        }
        shed.forEach((interest, messages) -> peer.control().shed(messages, interest.policy, interest.pattern));
    }

    private Set<QueuedMessage> oldest() {
        long limit = mesh.budget.highMark() / 2;
        var oldest = new HashSet<QueuedMessage>();
        var subjects = new HashSet<String>();
        long kept = 0;
        List<QueuedMessage> waiting = peer.sendQueue.waiting();
        for (int i = waiting.size() - 1; i >= 0; i--) {
            QueuedMessage message = waiting.get(i);
            if (message.policy == Policy.HOLD) {
                continue;
            }
            boolean isLatest = message.policy == Policy.LATEST && subjects.add(message.subject());
            if (kept < (isLatest ? LATEST_FACTOR * limit : limit)) {
                kept += message.weight();
            } else {
                oldest.add(message);
            }
        }
        return oldest;
    }
}

package dev.weft.broker.internal.mesh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.sbe.Policy;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;

/**
 * Queues for one peer the messages that only its dropping subscriptions want. They hold no publisher. Once more waits than their buffers
 * have room for, or they keep lossless messages waiting, the oldest go here, and the peer is told how many, as if its subscriptions had dropped them.
 */
final class Shedder {

    private final Peer peer;
    private final Mesh mesh;
    private long bufferBytes;
    private long keptBytes;

    Shedder(Peer peer, Mesh mesh) {
        this.peer = peer;
        this.mesh = mesh;
    }

    void enqueue(QueuedMessage message, Interest interest) {
        bufferBytes = Math.max(interest.bufferBytes, peer.sendQueue.droppableBytes() == 0 ? 0 : bufferBytes);
        QueuedMessage own = mesh.messages.copy(message);
        own.policy = interest.policy;
        peer.sendQueue.enqueue(own, null);
        own.release();
        long bytes = peer.sendQueue.droppableBytes();
        keptBytes = Math.min(keptBytes, bytes);
        MemoryPool pool = message.payer();
        long highMark = mesh.budget.highMark();
        long buffer = pool.used() > pool.limit() / 4 * 3
                ? highMark
                : Math.max(highMark, Math.min(bufferBytes, pool.limit() / 4));
        long limit = peer.sendQueue.queuedBytes() > bytes ? highMark : buffer;
        // Each pass looks at the whole queue, so it waits until there is much to drop.
        if (bytes > Math.max(limit, keptBytes + keptBytes / 2)) {
            shed(oldest(limit / 2, buffer));
            keptBytes = peer.sendQueue.droppableBytes();
        }
    }

    private void shed(Set<QueuedMessage> oldest) {
        var shed = new LinkedHashMap<Interest, Long>();
        for (QueuedMessage message : peer.sendQueue.recall(oldest::contains)) {
            mesh.counters.countDropped(Counters.reasonToDrop(message.policy), message.count);
            mesh.table.match(message.subject().getBytes(UTF_8), interest -> {
                if (peer.equals(interest.sink) && interest.policy != Policy.HOLD) {
                    shed.merge(interest, (long) message.count, Long::sum);
                }
            });
            message.release();
        }
        shed.forEach((interest, messages) ->
                peer.control().shed(messages, interest.policy, interest.bufferBytes, interest.pattern));
    }

    /** A subscription that fails at its first loss gets all of its buffer, and so does the latest message of each subject. */
    private Set<QueuedMessage> oldest(long limit, long buffer) {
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
            if (kept < (isLatest || message.policy == Policy.FAIL ? buffer : limit)) {
                kept += message.weight();
            } else {
                oldest.add(message);
            }
        }
        return oldest;
    }
}

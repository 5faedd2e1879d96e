package dev.weft.client.internal.message;

import dev.weft.protocol.MessageView;
import java.util.ArrayDeque;
import org.agrona.BitUtil;

/** The batches of a subscription that must not allocate. They come back in the order in which they left. Needs the client's lock. */
public final class BatchPool {
    private static final int MAX_BYTES = 4 * 1024 * 1024;
    private static final int BATCH_OVERHEAD = 96;

    private final ArrayDeque<MessageBatch> batches = new ArrayDeque<>();
    private int bytes;

    public MessageBatch fill(String subject, MessageView run) {
        MessageBatch batch = batches.peek();
        if (batch != null && batch.isSpent) {
            batches.remove();
            bytes -= BATCH_OVERHEAD + batch.capacity();
            batch.isSpent = false;
        } else {
            batch = new MessageBatch();
        }
        int capacity = BitUtil.findNextPositivePowerOfTwo(run.length() - run.payloadsStart());
        if (bytes + Math.max(capacity, batch.capacity()) > MAX_BYTES) {
            return MessageBatch.of(subject, run, null);
        }
        if (batch.capacity() < capacity) {
            batch.reserve(capacity);
        }
        batches.add(batch);
        bytes += BATCH_OVERHEAD + batch.capacity();
        return batch.fill(subject, run, null);
    }
}

package dev.weft.streams.service;

import dev.weft.client.WeftException;
import dev.weft.client.internal.stream.Replies;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Slice;
import dev.weft.streams.storage.Cursor;
import dev.weft.streams.storage.StoredStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The messages that one member is about to be given: first those that are due again, and then new ones. Their blocks' batch is the attempt. */
final class DeliveryBatch {
    private static final int MAX_BYTES = 1024 * 1024;
    private static final int MAX_SCANNED_BYTES = 4 * 1024 * 1024;

    final BlockWriter blocks = new BlockWriter(0, Block.MAX_LENGTH);

    /** If there is one, there are no messages. */
    Cursor.@Nullable Gap gap;

    private final AckTracker acks;
    private final long ackWaitMs;
    private final long nowNs;
    private final boolean isReplicated;
    private final BlockReader reader = new BlockReader();
    private int wanted;

    DeliveryBatch(AckTracker acks, boolean isReplicated, int wanted, long ackWaitMs, long nowNs) {
        this.isReplicated = isReplicated;
        this.acks = acks;
        this.wanted = wanted;
        this.ackWaitMs = ackWaitMs;
        this.nowNs = nowNs;
    }

    boolean isEmpty() {
        return gap == null && blocks.isEmpty();
    }

    void addDue(StoredStream stream) throws IOException {
        for (long sequence : acks.due(nowNs, wanted)) {
            Cursor cursor = stream.read(sequence, false);
            while (hasRoom() && cursor.next() == sequence && step(cursor)) {
                reader.read(cursor.block(), (each, message) -> {
                    if (each == sequence) {
                        add(cursor.block(), each, message);
                    }
                });
            }
        }
    }

    /** Returns whether the cursor is still at the ledger's next message. */
    boolean addNew(Cursor cursor) throws IOException {
        byte[] filter = Subjects.requirePattern(acks.filter);
        int scanned = 0;
        for (boolean isInMessage = false; isInMessage || (takesNew() && scanned < MAX_SCANNED_BYTES); ) {
            if (!step(cursor)) {
                break;
            }
            Block block = cursor.block();
            scanned += block.length();
            isInMessage = block.count() == 0;
            if (!Subjects.matches(filter, block.subject())) {
                acks.passTo(block.end());
                continue;
            }
            reader.read(block, (sequence, message) -> {
                if (sequence >= acks.next() && takesNew()) {
                    add(block, sequence, message);
                }
            });
            if (acks.next() < block.end()) {
                cursor.keep(acks.next());
            }
        }
        return cursor.next() == acks.next();
    }

    private boolean hasRoom() {
        return wanted > 0 && gap == null && blocks.length() < MAX_BYTES;
    }

    private boolean takesNew() {
        return hasRoom() && !acks.isFull();
    }

    /** Returns whether it has come to a block. A gap behind other messages is left for the next batch. */
    private boolean step(Cursor cursor) throws IOException {
        Cursor.Step step = cursor.step();
        if (step == Cursor.Step.GAP && blocks.isEmpty()) {
            gap = cursor.gap();
            if (isReplicated && gap.cause().equals(Replies.DAMAGED)) {
                // The other replicas have these messages, so the consumer stays where it is.
                throw new WeftException(WeftException.Reason.STORAGE, gap.detail());
            }
            acks.miss(gap.from(), gap.until());
        }
        return step == Cursor.Step.BLOCK;
    }

    private void add(Block block, long sequence, Slice message) {
        int attempt = acks.deliver(sequence, ackWaitMs, nowNs);
        if (attempt > 0) {
            wanted--;
            blocks.add(sequence, new BlockWriter.Label(block.subject(), block.timeMs(), 0, attempt), message);
        }
    }
}

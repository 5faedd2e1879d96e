package dev.weft.protocol.lane;

import dev.weft.protocol.Envelope;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import java.util.function.LongConsumer;
import org.agrona.concurrent.AtomicBuffer;

/** The broker's side of a {@link Ring}: it reads the totals, closes the lane and takes over what is left. */
public final class RingKeeper {
    private final Ring ring;
    private final AtomicBuffer memory;
    private final long[] readTo;
    private final int[] samplesSeen;

    /** Takes what some reader has not claimed. */
    @FunctionalInterface
    public interface Heir {
        /** A reader lacks the message if it has {@linkplain #readTo read to} this position or less. */
        void onUnread(long position, MessageView message);
    }

    public RingKeeper(AtomicBuffer zeroed, int capacity, int readers) {
        ring = Ring.layOut(zeroed, capacity, readers);
        memory = zeroed;
        readTo = new long[readers];
        samplesSeen = new int[readers];
    }

    public long messagesWritten() {
        return memory.getLongVolatile(Ring.WRITTEN_MESSAGES_AT);
    }

    public long bytesWritten() {
        return memory.getLongVolatile(Ring.WRITTEN_BYTES_AT);
    }

    public long messagesRead(int slot) {
        return memory.getLongVolatile(Ring.slotAt(slot) + Ring.MESSAGES);
    }

    public long bytesRead(int slot) {
        return memory.getLongVolatile(Ring.slotAt(slot) + Ring.BYTES);
    }

    /** Passes on the latest of the delivery times, in nanoseconds, that a reader has measured since the last call. */
    public void pollLatencies(int slot, LongConsumer listener) {
        int samples = memory.getIntVolatile(Ring.slotAt(slot) + Ring.SAMPLE_COUNT);
        for (int back = Math.min(Ring.SAMPLES, samples - samplesSeen[slot]); back > 0; back--) {
            listener.accept(Integer.toUnsignedLong(memory.getInt(Ring.sampleAt(slot, samples - back))));
        }
        samplesSeen[slot] = samples;
    }

    /** Where a reader was when the lane closed. */
    public long readTo(int slot) {
        return readTo[slot];
    }

    /**
     * Stops the readers and the writer wherever they are, and gives the heir each record that a reader lacks, in order.
     *
     * @throws ProtocolException if the memory was damaged; the lane is closed all the same
     */
    public void close(byte[] subject, long writerId, long target, Heir heir) {
        memory.putIntVolatile(Ring.CLOSED_AT, 1);
        long position = Long.MAX_VALUE;
        for (int slot = 0; slot < readTo.length; slot++) {
            readTo[slot] = memory.getAndSetLong(Ring.slotAt(slot) + Ring.CLAIMED, Ring.SEALED);
            position = Math.min(position, readTo[slot]);
        }
        var record = new LaneRecord(memory);
        long limit = position + ring.capacity;
        long messagesLeft = Ring.maxUnread(ring.capacity);
        while (isRecordAt(position, limit)) {
            int word = memory.getIntVolatile(ring.offset(position));
            if (word == Ring.PADDING) {
                position = ring.nextLap(position);
                continue;
            }
            MessageView message;
            try {
                message = read(record, position, word, subject, writerId, target);
            } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
                throw new ProtocolException("a record in a lane is damaged");
            }
            messagesLeft -= message.count();
            if (messagesLeft < 0
                    || (record.isLarge() ? message.totalBytes() : message.shortestPayload())
                            < message.headersLength()) {
                throw new ProtocolException("a lane has too many messages, or one that is shorter than its headers");
            }
            heir.onUnread(position, message);
            position += LaneRecord.aligned(word);
        }
    }

    private MessageView read(LaneRecord record, long position, int word, byte[] subject, long writerId, long target) {
        record.wrap(ring.offset(position), word);
        byte[] envelope =
                Envelope.of(record.kind(), subject, target, record.callId(), record.argument(), record.headersLength());
        var payloads = new byte[record.end() - record.start()];
        memory.getBytes(record.start(), payloads);
        return record.isLarge()
                ? MessageView.of(Envelope.from(writerId, envelope, null), payloads)
                : MessageView.of(Envelope.from(writerId, envelope, payloads));
    }

    /** If the writer has committed nothing here, it now never will. */
    private boolean isRecordAt(long position, long limit) {
        if (position < 0 || position >= limit || position % LaneRecord.ALIGNMENT != 0) {
            throw new ProtocolException("a lane has no end");
        }
        return !memory.compareAndSetInt(ring.offset(position), 0, Ring.SEALED);
    }
}

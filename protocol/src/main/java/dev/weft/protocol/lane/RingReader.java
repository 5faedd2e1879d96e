package dev.weft.protocol.lane;

import dev.weft.fabric.SleepMark;
import dev.weft.protocol.ProtocolException;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** One reader of a {@link Ring}, for one thread at a time. It claims a record, uses it where it lies, and releases it. */
public final class RingReader {
    /** The writer is rung at most this often in a ring's worth of bytes or of messages. */
    private static final int STEPS = 8;

    private final Ring ring;
    private final AtomicBuffer memory;
    private final int slot;
    private final int slotAt;
    private final SleepMark ownMark;
    private final SleepMark writerMark;
    private final Runnable wakeWriter;
    private final NanoClock clock;
    private final LaneRecord record;

    private long position;
    private long messages;
    private long bytes;
    private long stepPosition;
    private long stepMessages;
    private int samples;
    private boolean revoked;

    public RingReader(Ring ring, int slot, Runnable wakeWriter, NanoClock clock) {
        if (slot < 0 || slot >= ring.readers) {
            throw new ProtocolException("a lane has no reader " + slot);
        }
        this.ring = ring;
        this.slot = slot;
        this.wakeWriter = wakeWriter;
        this.clock = clock;
        memory = ring.memory;
        slotAt = Ring.slotAt(slot);
        ownMark = ring.readerMark(slot);
        writerMark = ring.writerMark();
        record = new LaneRecord(memory);
    }

    public boolean hasRecord() {
        int word = memory.getIntVolatile(ring.offset(position));
        return (word == Ring.PADDING ? memory.getIntVolatile(ring.offset(0)) : word) > 0 && !revoked;
    }

    /** Returns the next record, which is this reader's to deliver; or null if there is none, or the broker has it. */
    public @Nullable LaneRecord claim() {
        long start = position;
        int word = memory.getIntVolatile(ring.offset(start));
        if (word == Ring.PADDING) {
            start = ring.nextLap(start);
            word = memory.getIntVolatile(ring.offset(start));
        }
        if (word <= 0) {
            return null;
        }
        record.wrap(ring.offset(start), word);
        long next = start + LaneRecord.aligned(word);
        if (!memory.compareAndSetLong(slotAt + Ring.CLAIMED, position, next)) {
            revoked = true;
            return null;
        }
        position = next;
        messages += record.count();
        bytes += record.payloadBytes();
        memory.putLong(slotAt + Ring.BYTES, bytes);
        memory.putLongRelease(slotAt + Ring.MESSAGES, messages);
        int stamp = record.stamp();
        if (stamp != 0) {
            memory.putInt(Ring.sampleAt(slot, samples), (int) clock.nanoTime() - stamp);
            memory.putIntRelease(slotAt + Ring.SAMPLE_COUNT, ++samples);
        }
        return record;
    }

    /** Lets the writer use the memory of the claimed record again. */
    public void release() {
        memory.putLongRelease(slotAt + Ring.RELEASED, position);
        if (position >= stepPosition || messages >= stepMessages) {
            stepPosition = position + ring.capacity / STEPS;
            stepMessages = messages + Ring.maxUnread(ring.capacity) / STEPS;
            if (writerMark.takeForRoom()) {
                wakeWriter.run();
            }
        }
    }

    /** Asks the writer to ring at its next commit. The caller then looks for a record once more. */
    public void awaitRecord() {
        ownMark.set(false);
    }

    /** Whether the writer has yet to answer {@link #awaitRecord}. Safe from any thread. */
    public boolean isAwaiting() {
        return ownMark.isSet();
    }
}

package dev.weft.protocol.lane;

import dev.weft.fabric.SleepMark;
import dev.weft.protocol.ProtocolException;
import org.agrona.BitUtil;
import org.agrona.concurrent.AtomicBuffer;

/**
 * The layout of a lane: one writer's records, which several readers read where they lie. Numbers are in the host's byte
 * order, except a payload's length, which is as in a run. Each line below has two cache lines to itself.
 *
 * <pre>
 *   0  int32 closed, int32 capacity, int32 readers
 * 128  the writer's totals: int64 messages, int64 bytes
 * 256  the writer's sleep mark
 * 384  each reader, 384 bytes:   0  int64 claimed, int64 released, int64 messages, int64 bytes
 *                              128  its sleep mark
 *                              256  int32 latency samples ever taken, and the last 16 as int32
 * then, at the end, capacity bytes of {@link LaneRecord}s
 * </pre>
 *
 * <p>Positions count bytes since the lane began. A record is committed by a compare-and-set of its length from zero, and
 * claimed by a compare-and-set of the reader's position. The broker closes a lane by winning those same two words. So it
 * needs nobody's help, and each record is then either a reader's or the broker's to deliver.
 */
public final class Ring {
    public static final int MAX_READERS = 32;

    /** In place of a record's length: the next record is at the start of the ring. */
    static final int PADDING = -1;

    /** In place of a record's length or a claimed position: the broker has closed the lane. */
    static final int SEALED = -2;

    static final int CLOSED_AT = 0;
    static final int WRITTEN_MESSAGES_AT = 128;
    static final int WRITTEN_BYTES_AT = 136;
    static final int CLAIMED = 0;
    static final int RELEASED = 8;
    static final int MESSAGES = 16;
    static final int BYTES = 24;
    static final int SAMPLE_COUNT = 256;
    static final int SAMPLES = 16;

    private static final int CAPACITY_AT = 4;
    private static final int READERS_AT = 8;
    private static final int WRITER_MARK_AT = 256;
    private static final int SLOTS_AT = 384;
    private static final int SLOT_LENGTH = 384;
    private static final int MARK = 128;
    private static final int PAGE_LENGTH = 4096;
    private static final int MOST_UNREAD = 8192;

    final AtomicBuffer memory;
    final int capacity;
    final int readers;

    private final int dataAt;

    /**
     * Takes memory that the broker has laid out.
     *
     * @throws ProtocolException if it is not that
     */
    public Ring(AtomicBuffer memory) {
        this.memory = memory;
        capacity = memory.getInt(CAPACITY_AT);
        readers = memory.getInt(READERS_AT);
        dataAt = memory.capacity() - capacity;
        if (!BitUtil.isPowerOfTwo(capacity)
                || readers < 1
                || readers > MAX_READERS
                || memory.capacity() != length(capacity, readers)) {
            throw new ProtocolException("a lane's memory is not laid out as one");
        }
    }

    /** How much memory a lane needs. The capacity is a power of two. */
    public static int length(int capacity, int readers) {
        return BitUtil.align(SLOTS_AT + readers * SLOT_LENGTH, PAGE_LENGTH) + capacity;
    }

    /** The longest payload. A writer is then never refused while less than a third of the ring is in use. */
    public static int maxLength(int capacity) {
        return capacity / 3 - 2 * LaneRecord.HEADER_LENGTH;
    }

    /** How many messages the writer may be ahead of a reader, which bounds what they would cost the broker. */
    public static int maxUnread(int capacity) {
        return Math.min(MOST_UNREAD, capacity / 64);
    }

    static Ring layOut(AtomicBuffer zeroed, int capacity, int readers) {
        zeroed.putInt(CAPACITY_AT, capacity);
        zeroed.putInt(READERS_AT, readers);
        return new Ring(zeroed);
    }

    public int readers() {
        return readers;
    }

    int offset(long position) {
        return dataAt + ((int) position & (capacity - 1));
    }

    long nextLap(long position) {
        return (position | (capacity - 1)) + 1;
    }

    SleepMark writerMark() {
        return new SleepMark(memory, WRITER_MARK_AT);
    }

    SleepMark readerMark(int slot) {
        return new SleepMark(memory, slotAt(slot) + MARK);
    }

    static int slotAt(int slot) {
        return SLOTS_AT + slot * SLOT_LENGTH;
    }

    static int sampleAt(int slot, int number) {
        return slotAt(slot) + SAMPLE_COUNT + Integer.BYTES * (1 + (number & (SAMPLES - 1)));
    }
}

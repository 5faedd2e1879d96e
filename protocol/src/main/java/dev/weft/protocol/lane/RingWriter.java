package dev.weft.protocol.lane;

import dev.weft.fabric.SleepMark;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.agrona.BitUtil;
import org.agrona.collections.IntIntConsumer;
import org.agrona.concurrent.AtomicBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The writing end of a {@link Ring}, for one thread at a time. Messages are reserved in the open record, which readers see
 * once it is committed. A record never holds more than one Message record could, so the broker can pass it on as one.
 */
public final class RingWriter {
    /** What the methods that reserve return in place of an offset. */
    public static final int NO_ROOM = -1;

    /** How much of the ring it takes from the readers' caches at once. */
    private static final int OWNED_AHEAD = 2048;

    private final Ring ring;
    private final AtomicBuffer memory;
    private final SleepMark ownMark;
    private final SleepMark[] marks;
    private final IntConsumer wakeReader;
    private final int maxUnread;

    private long position;
    private long messages;
    private long bytes;
    private long ownedTo;
    private long positionLimit;
    private long messageLimit;
    private boolean refused;
    private @Nullable RunLease lease;

    // The open record.
    private Kind kind = Kind.PUBLISH;
    private int headersLength;
    private int envelopeCost;
    private boolean isLarge;
    private int recordAt;
    private int length;
    private int count;

    /** The consumer is given the slot of each reader that has to be woken. */
    public RingWriter(Ring ring, IntConsumer wakeReader) {
        this.ring = ring;
        this.wakeReader = wakeReader;
        memory = ring.memory;
        ownMark = ring.writerMark();
        marks = IntStream.range(0, ring.readers).mapToObj(ring::readerMark).toArray(SleepMark[]::new);
        maxUnread = Ring.maxUnread(ring.capacity);
    }

    public AtomicBuffer memory() {
        return memory;
    }

    public int maxLength() {
        return Ring.maxLength(ring.capacity);
    }

    /** Whether the broker has begun to close the lane. What is written after that must go to the broker. */
    public boolean isClosed() {
        return memory.getIntVolatile(Ring.CLOSED_AT) != 0;
    }

    /** Where the committed records end. */
    public long position() {
        return position;
    }

    /** How many messages the open record has. */
    public int uncommitted() {
        return count;
    }

    /**
     * Opens a record with one message, and returns the offset for its payload. No record may be open.
     *
     * @param envelope that with which the message would go to the broker
     * @param publishedNs zero unless the message is a latency sample
     */
    public int begin(Envelope.Fields envelope, int payloadLength, long publishedNs) {
        isLarge = !Outbound.fitsRecord(envelope.length(), payloadLength);
        int recordLength = LaneRecord.HEADER_LENGTH + prefixLength() + payloadLength;
        long lapEnd = ring.nextLap(position);
        long start = position + recordLength <= lapEnd ? position : lapEnd;
        if (!hasRoom(start + LaneRecord.aligned(recordLength))
                || (start != position && !publish(Ring.PADDING, start))) {
            return NO_ROOM;
        }
        kind = envelope.kind();
        headersLength = envelope.headersLength();
        envelopeCost = Wire.cost(envelope.length());
        recordAt = ring.offset(position);
        length = LaneRecord.HEADER_LENGTH;
        memory.putLong(recordAt + LaneRecord.CALL_ID, envelope.callId());
        memory.putInt(recordAt + LaneRecord.ARGUMENT, envelope.argument());
        memory.putInt(recordAt + LaneRecord.STAMP, (int) publishedNs);
        return add(payloadLength);
    }

    /** Adds a message with the same envelope to the open record, and returns the offset for its payload. */
    public int extend(int payloadLength) {
        int longer = length + Wire.PAYLOAD_PREFIX_LENGTH + payloadLength;
        boolean fits = !isLarge
                && (count + 1) * envelopeCost + payloadBytes() + payloadLength <= Wire.MAX_COST
                && recordAt + longer <= memory.capacity()
                && hasRoom(position + LaneRecord.aligned(longer));
        return fits ? add(payloadLength) : NO_ROOM;
    }

    /** Lends the rest of the open record, if there is one, to the calling thread. Call {@link #recall} before all else. */
    public void lend(RunLease borrower) {
        if (count == 0 || isLarge) {
            return;
        }
        int at = recordAt + length;
        long room = Math.min(memory.capacity() - at, positionLimit - LaneRecord.ALIGNMENT - position - length);
        long costOfMost = (messageLimit - messages - count) * envelopeCost;
        int cost = (int) Math.min(Math.min(room, costOfMost), Wire.MAX_COST - count * envelopeCost - payloadBytes());

        int likely = cost / (envelopeCost + payloadBytes() / count) * (length - LaneRecord.HEADER_LENGTH) / count;
        ownAhead(length + Math.min(likely, cost));
        borrower.begin(memory, at, envelopeCost, cost);
        lease = borrower;
    }

    public boolean isLent() {
        return lease != null;
    }

    /** Ends the lease, and takes its messages into the open record. Returns the length of the last if that is still being written, or else -1. */
    public int recall() {
        long done = Objects.requireNonNull(lease).end();
        lease = null;
        length += RunLease.bytes(done);
        count += RunLease.messages(done);
        return RunLease.claimLength(done);
    }

    /** Takes the last message, which has this length, out of the open record. */
    public void retract(int payloadLength) {
        length -= prefixLength() + payloadLength;
        count--;
    }

    /** Shows the open record to the readers. Returns false, and leaves it open, if the lane was closed first. */
    public boolean commit() {
        memory.putInt(recordAt + LaneRecord.SHAPE, LaneRecord.shape(kind, isLarge ? 0 : count, headersLength));
        if (!publish(length, position + LaneRecord.aligned(length))) {
            return false;
        }
        messages += count;
        bytes += payloadBytes();
        count = 0;
        memory.putLong(Ring.WRITTEN_BYTES_AT, bytes);
        memory.putLongRelease(Ring.WRITTEN_MESSAGES_AT, messages);
        for (int slot = 0; slot < marks.length; slot++) {
            if (marks[slot].isSet() && marks[slot].takeForFrames()) {
                wakeReader.accept(slot);
            }
        }
        if (ownedTo - position < 4 * BitUtil.CACHE_LINE_LENGTH) {
            ownAhead(OWNED_AHEAD);
        }
        return true;
    }

    /** Empties the open record, and returns copies of its payloads. */
    public List<byte[]> takeBack() {
        var payloads = new ArrayList<byte[]>(count);
        if (count > 0) {
            forEachPayload((at, payloadLength) -> {
                var payload = new byte[payloadLength];
                memory.getBytes(at, payload);
                payloads.add(payload);
            });
        }
        count = 0;
        return payloads;
    }

    /** Gives the offset and length of each payload of the open record, or of the one that was just committed. */
    public void forEachPayload(IntIntConsumer payloads) {
        for (int at = recordAt + LaneRecord.HEADER_LENGTH; at < recordAt + length; ) {
            int payloadLength =
                    isLarge ? length - LaneRecord.HEADER_LENGTH : memory.getChar(at, ByteOrder.LITTLE_ENDIAN);
            payloads.accept(at + prefixLength(), payloadLength);
            at += prefixLength() + payloadLength;
        }
    }

    /** Asks the readers to ring when they have made room. The caller then looks for room once more. */
    public void awaitRoom() {
        ownMark.set(true);
    }

    /** Writes to the free cache lines up to so far past the committed records, all at once. Otherwise each message would wait for its own. */
    private void ownAhead(int distance) {
        long end = Math.min(position + distance, positionLimit);
        long at = Math.max(ownedTo, position + (count == 0 ? Integer.BYTES : length));
        for (; at < end; at += BitUtil.CACHE_LINE_LENGTH) {
            memory.putByte(ring.offset(at), (byte) 0);
        }
        ownedTo = at;
    }

    private int add(int payloadLength) {
        int at = recordAt + length;
        if (!isLarge) {
            memory.putShort(at, (short) payloadLength, ByteOrder.LITTLE_ENDIAN);
        }
        length += prefixLength() + payloadLength;
        count++;
        return at + prefixLength();
    }

    /** The next record's length is cleared first, since a reader goes straight on to it. */
    private boolean publish(int word, long next) {
        memory.putInt(ring.offset(next), 0);
        if (!memory.compareAndSetInt(ring.offset(position), 0, word)) {
            return false;
        }
        position = next;
        return true;
    }

    private boolean hasRoom(long end) {
        return (end <= positionLimit && messages + count < messageLimit) || findRoom(end);
    }

    /** After a refusal it waits for half of the ring, so that a writer which is the quicker end works in long stretches. */
    private boolean findRoom(long end) {
        long released = position;
        long taken = messages;
        for (int slot = 0; slot < marks.length; slot++) {
            released = Math.min(released, memory.getLongVolatile(Ring.slotAt(slot) + Ring.RELEASED));
            taken = Math.min(taken, memory.getLongVolatile(Ring.slotAt(slot) + Ring.MESSAGES));
        }
        if (refused && (position - released > ring.capacity / 2 || messages - taken > maxUnread / 2)) {
            return false;
        }
        positionLimit = released + ring.capacity - LaneRecord.ALIGNMENT;
        messageLimit = taken + maxUnread;
        refused = end > positionLimit || messages + count >= messageLimit;
        return !refused;
    }

    private int payloadBytes() {
        return length - LaneRecord.HEADER_LENGTH - count * prefixLength();
    }

    private int prefixLength() {
        return isLarge ? 0 : Wire.PAYLOAD_PREFIX_LENGTH;
    }
}

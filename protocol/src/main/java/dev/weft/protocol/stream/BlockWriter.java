package dev.weft.protocol.stream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.util.Arrays;
import org.agrona.ExpandableArrayBuffer;

/** Packs messages into {@link Block}s, one behind the other. */
public final class BlockWriter {
    private final ExpandableArrayBuffer out;
    private final Block block = new Block();
    private Label label = new Label(new byte[0], 0, 0, 0);

    /** Where the latest block begins, or -1. */
    private int latest = -1;

    private boolean isOpen;
    private int count;
    private int length;
    private long nextSequence;

    /** What the messages of a block have in common. */
    @SuppressWarnings("ArrayRecordComponent") // compared by hand
    public record Label(byte[] subject, long timeMs, long producer, long batch) {
        boolean isSame(Label other) {
            return timeMs == other.timeMs
                    && producer == other.producer
                    && batch == other.batch
                    && Arrays.equals(subject, other.subject);
        }
    }

    /** Leaves some bytes free in front, for the caller's own header. */
    public BlockWriter(int reserved, int expectedLength) {
        out = new ExpandableArrayBuffer(reserved + expectedLength);
        length = reserved;
    }

    public boolean isEmpty() {
        return latest < 0;
    }

    public int length() {
        return length;
    }

    public void add(long sequence, Label next, Slice message) {
        int needed = Block.MESSAGE_HEADER_LENGTH + message.length();
        if (!isOpen || sequence != nextSequence || room() < needed || !label.isSame(next)) {
            label = next;
            begin(sequence, 0);
        }
        out.putInt(length, message.length(), LITTLE_ENDIAN);
        out.putInt(length + Integer.BYTES, message.headersLength(), LITTLE_ENDIAN);
        length += Block.MESSAGE_HEADER_LENGTH;
        int written = copy(message, 0);
        boolean isInPieces = written < message.length();
        while (written < message.length()) {
            begin(sequence, Block.CONTINUES);
            written += copy(message, written);
        }
        count++;
        nextSequence = sequence + 1;
        if (isInPieces) {
            close();
        }
    }

    /** Ends the commit, and returns all that was written. */
    public byte[] finish() {
        return Arrays.copyOf(finishInPlace(), length);
    }

    /** Likewise with no copy, so the array may be longer than {@link #length}. */
    public byte[] finishInPlace() {
        close();
        if (latest >= 0) {
            block.wrap(out.byteArray(), latest).markEndOfCommit();
        }
        return out.byteArray();
    }

    private int room() {
        return Block.MAX_LENGTH - (length - latest);
    }

    private int copy(Slice message, int from) {
        int piece = Math.min(room(), message.length() - from);
        out.putBytes(length, message.array(), message.offset() + from, piece);
        length += piece;
        return piece;
    }

    private void begin(long sequence, int flags) {
        close();
        latest = length;
        isOpen = true;
        count = 0;
        out.putLong(latest + Block.SEQUENCE_AT, sequence, LITTLE_ENDIAN);
        out.putLong(latest + Block.TIME_AT, label.timeMs, LITTLE_ENDIAN);
        out.putLong(latest + Block.PRODUCER_AT, label.producer, LITTLE_ENDIAN);
        out.putLong(latest + Block.BATCH_AT, label.batch, LITTLE_ENDIAN);
        out.putByte(latest + Block.VERSION_AT, Block.VERSION);
        out.putByte(latest + Block.FLAGS_AT, (byte) flags);
        out.putByte(latest + Block.SUBJECT_LENGTH_AT, (byte) label.subject.length);
        out.putBytes(latest + Block.HEADER_LENGTH, label.subject);
        length += Block.HEADER_LENGTH + label.subject.length;
    }

    private void close() {
        if (isOpen) {
            isOpen = false;
            out.putInt(latest + Block.LENGTH_AT, length - latest, LITTLE_ENDIAN);
            out.putInt(latest + Block.COUNT_AT, count, LITTLE_ENDIAN);
            block.wrap(out.byteArray(), latest).seal();
        }
    }
}

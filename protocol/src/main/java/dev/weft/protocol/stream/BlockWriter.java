package dev.weft.protocol.stream;

import java.util.Arrays;

/** Packs messages into {@link Block}s, one behind the other. */
public final class BlockWriter {
    /** So much, with a reply's own fields, fits one frame. */
    public static final int FULL_LENGTH = 15_600;

    private final ByteWriter out;
    private final Block block = new Block();
    private long producer;
    private long batch;

    /** Where the open block begins, or -1. */
    private int open = -1;

    private byte[] subject = {};
    private long timeMs;
    private int count;
    private long nextSequence;

    public BlockWriter(int expectedLength) {
        out = new ByteWriter(expectedLength);
    }

    /** For all its blocks. */
    public BlockWriter from(long ofProducer, long ofBatch) {
        producer = ofProducer;
        batch = ofBatch;
        return this;
    }

    public int length() {
        return out.length();
    }

    public void add(long sequence, byte[] ofSubject, long atMs, Slice message) {
        int needed = Block.MESSAGE_HEADER_LENGTH + message.length();
        if (open < 0
                || sequence != nextSequence
                || room() < needed
                || atMs != timeMs
                || !Arrays.equals(subject, ofSubject)) {
            subject = ofSubject;
            timeMs = atMs;
            begin(sequence, 0);
        }
        out.putInt(message.length()).putInt(message.headersLength());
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

    /** Adds a block as it lies. */
    public void add(Block whole) {
        close();
        out.put(whole.array(), whole.offset(), whole.length());
    }

    /** All that was written, which is good until the next write. */
    public Bytes finish() {
        close();
        return out.view();
    }

    public void clear() {
        open = -1;
        out.truncate(0);
    }

    private int room() {
        return FULL_LENGTH - (out.length() - open);
    }

    private int copy(Slice message, int from) {
        int piece = Math.min(room(), message.length() - from);
        out.put(message.array(), message.offset() + from, piece);
        return piece;
    }

    private void begin(long sequence, int flags) {
        close();
        open = out.length();
        count = 0;
        out.putLong(0)
                .putByte(Block.VERSION)
                .putByte(flags)
                .putShort(subject.length)
                .putInt(0);
        out.putLong(sequence).putLong(timeMs).putLong(producer).putLong(batch).put(subject);
    }

    private void close() {
        if (open >= 0) {
            out.setInt(open + Block.LENGTH_AT, out.length() - open);
            out.setInt(open + Block.COUNT_AT, count);
            out.setInt(open, block.wrap(out.array(), open).checksum());
            open = -1;
        }
    }
}

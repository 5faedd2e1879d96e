package dev.weft.streams.log;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Slice;
import java.io.IOException;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds messages in a log, at little cost if each is just behind the last. It passes over blocks that fail their checksum. What it gives
 * is good until any cursor of the store moves.
 */
public final class Cursor {
    private final MessageLog log;
    private final Block block = new Block();
    private @Nullable Segment segment;

    /** Of the block that the view is at, and the version of the window in which that was checked. */
    private int position;

    private long version = -1;
    private long sequence;

    /** Where the present message begins in its block. */
    private int inBlock;

    /** Where the next piece is, while a large message is half copied. */
    private int piece = -1;

    /** How far a copy has got. */
    public enum Copy {
        DONE,
        /** A piece of a large message has been copied. */
        MORE,
        /** The rest of a large message is not there. */
        BROKEN
    }

    Cursor(MessageLog log) {
        this.log = log;
    }

    /** Returns whether it is there. */
    public boolean moveTo(long wanted) throws IOException {
        return seek(wanted) == wanted;
    }

    /** Goes to the first message from this number on that is on the disk, deleted or not. Returns its number, or {@link SequenceSet#NONE}. */
    public long seek(long wanted) throws IOException {
        piece = -1;
        Segment near = segment;
        if (near != null && !near.isGone && wanted >= sequence && wanted < near.end && load(near, position)) {
            int behind = position + block.length();
            if (has(wanted)) {
                return settle(wanted);
            }
            if (behind < near.length && load(near, behind) && has(wanted)) {
                inBlock = 0;
                return settle(wanted);
            }
        }
        for (Segment each : log.segments
                .tailMap(Objects.requireNonNullElse(log.segments.floorKey(wanted), wanted))
                .values()) {
            Offsets offsets = wanted < each.end ? log.offsetsOf(each) : null;
            for (int at = offsets == null ? each.length : offsets.before(wanted); at < each.length; ) {
                if (!load(each, at)) {
                    at = passDamage(each, at, Objects.requireNonNull(offsets));
                } else if (has(wanted) || (block.sequence() > wanted && !block.continues())) {
                    inBlock = 0;
                    return settle(Math.max(wanted, block.sequence()));
                } else {
                    at += block.length();
                }
            }
        }
        segment = null;
        return SequenceSet.NONE;
    }

    public long timeMs() {
        return block.timeMs();
    }

    public byte[] subject() {
        return block.subject();
    }

    /** The number behind the last message of the present block. */
    public long blockEnd() {
        return Math.max(sequence + 1, block.end());
    }

    /** What the message takes on disk. The first of a block is charged with its header. */
    public long size() {
        int length = length();
        int header = block.bodyOffset() - block.offset();
        long blocks = block.count() > 0
                ? (sequence == block.sequence() ? 1 : 0)
                : 1 + (length + Block.MESSAGE_HEADER_LENGTH - 1L) / (block.length() - header);
        return Block.MESSAGE_HEADER_LENGTH + length + blocks * header;
    }

    /** Null if a later piece of it is damaged. */
    public @Nullable StoredMessage message() throws IOException {
        if (block.count() > 0) {
            return new StoredMessage(sequence, block.subject(), block.timeMs(), body());
        }
        var whole = new StoredMessage[1];
        var reader = new BlockReader();
        Segment in = Objects.requireNonNull(segment);
        int first = position;
        do {
            reader.read(
                    block,
                    (number, body) -> whole[0] = new StoredMessage(number, block.subject(), block.timeMs(), body));
        } while (whole[0] == null && loadPiece(in, position + block.length()));
        return load(in, first) ? whole[0] : null;
    }

    /**
     * Adds the message to others, with this time. One that has its block to itself goes as it lies. Of a large one only the first piece goes.
     */
    public Copy copyTo(BlockWriter out, long timeMs) {
        if (block.count() > 1) {
            out.add(sequence, block.subject(), timeMs, body());
            return Copy.DONE;
        }
        out.add(timeMs == block.timeMs() ? block : new Block().wrap(block.copyWithTime(timeMs), 0));
        piece = block.count() == 0 ? position + block.length() : -1;
        return piece < 0 ? Copy.DONE : Copy.MORE;
    }

    /** Whether it is in the middle of copying this message, and could go on. */
    public boolean isCopying(long number) {
        return piece >= 0 && number == sequence && segment != null && !segment.isGone;
    }

    public Copy copyNextPiece(BlockWriter out, LongUnaryOperator time) throws IOException {
        if (!loadPiece(Objects.requireNonNull(segment), piece)) {
            piece = -1;
            return Copy.BROKEN;
        }
        return copyTo(out, time.applyAsLong(timeMs()));
    }

    /** Adds all of the message, or nothing if some of it is damaged. */
    public boolean copyWholeTo(BlockWriter out, long timeMs) throws IOException {
        if (block.count() > 0) {
            return copyTo(out, timeMs) == Copy.DONE;
        }
        StoredMessage whole = message();
        if (whole != null) {
            out.add(sequence, whole.subject(), timeMs, whole.body());
        }
        return whole != null;
    }

    Offsets findOffsets(Segment of) throws IOException {
        var offsets = new Offsets();
        for (int at = 0; at < of.length; ) {
            if (load(of, at)) {
                offsets.onBlock(block, at);
                at += block.length();
            } else {
                at = passDamage(of, at, offsets);
            }
        }
        return offsets;
    }

    private boolean has(long wanted) {
        return !block.continues()
                && (wanted == block.sequence() || (wanted > block.sequence() && wanted < block.end()));
    }

    private long settle(long wanted) {
        if (inBlock == 0) {
            inBlock = block.bodyOffset() - block.offset();
            sequence = block.sequence();
        }
        for (; sequence < wanted; sequence++) {
            inBlock += Block.MESSAGE_HEADER_LENGTH + length();
        }
        return wanted;
    }

    /** Of its headers and payload. */
    public int length() {
        return ByteReader.intAt(block.array(), block.offset() + inBlock);
    }

    public int headersLength() {
        return ByteReader.intAt(block.array(), block.offset() + inBlock + Integer.BYTES);
    }

    private Slice body() {
        int at = block.offset() + inBlock;
        return new Slice(block.array(), at + Block.MESSAGE_HEADER_LENGTH, length(), headersLength());
    }

    private boolean loadPiece(Segment in, int at) throws IOException {
        return at < in.length && load(in, at) && block.continues() && block.sequence() == sequence;
    }

    /** Returns whether a sound block of that segment is there. */
    private boolean load(Segment in, int at) throws IOException {
        if (version == log.cache.version && at == position && in.equals(segment)) {
            return true;
        }
        boolean isSound = log.cache.load(log.files, in, at, block)
                && block.isSound()
                && block.sequence() >= in.first
                && block.end() <= in.end;
        segment = isSound ? in : null;
        position = at;
        version = log.cache.version;
        return isSound;
    }

    /** It never searches for something that looks like a block, which a payload may. */
    private int passDamage(Segment in, int at, Offsets offsets) throws IOException {
        in.damageAt = at;
        int known = Math.min(in.length, offsets.after(at));
        int claimed = log.cache.load(log.files, in, at, block) ? at + block.length() : known;
        int added = at + block.lengthOfMessages();
        if (claimed < known && load(in, claimed)) {
            return claimed;
        }
        return added > at && added < known && load(in, added) ? added : known;
    }
}

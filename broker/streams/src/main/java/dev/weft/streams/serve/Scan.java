package dev.weft.streams.serve;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Reply;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Copies a stream's messages in order, a reply's worth at a time. It accounts for every one: as blocks, or as a gap. */
public final class Scan {
    private final ServedStream served;
    private final StoredStream stream;
    private final Cursor cursor;
    private final LongUnaryOperator selection;
    private final boolean keepsTimes;
    private long next;
    private Reply.@Nullable Gap gap;

    /** Why it has stopped. */
    public enum Stop {
        /** There is more. */
        FULL,
        END,
        /** The next message is being fetched from another replica. */
        WAIT,
        /** It has passed over {@link #gap}. */
        GAP
    }

    /**
     * @param selection gives the first message that is wanted from a number on
     * @param keepsTimes whether blocks keep the time that they were given, even if the clock has been corrected since
     */
    public Scan(ServedStream served, LongUnaryOperator selection, long from, boolean keepsTimes) {
        this.served = served;
        this.selection = selection;
        this.keepsTimes = keepsTimes;
        stream = served.stream;
        cursor = stream.content.log.cursor();
        next = from;
    }

    /** The first message that has not been given in full. */
    public long next() {
        return next;
    }

    public void skipTo(long sequence) {
        next = sequence;
    }

    public Reply.Gap gap() {
        return Objects.requireNonNull(gap);
    }

    /** Adds messages before one, as long as they leave the blocks within a length. It adds one block at least. */
    public Stop fill(BlockWriter out, int maxLength, long until) throws IOException {
        while (true) {
            long wanted = selection.applyAsLong(next);
            if (wanted >= until) {
                next = Math.max(next, Math.min(until, stream.next()));
                return Stop.END;
            }
            next = wanted;
            boolean goesOn = cursor.isCopying(next);
            boolean isThere = goesOn || stream.content.find(cursor, next);
            if (out.length() > 0
                    && (!isThere
                            || out.length()
                                            + (goesOn
                                                    ? Block.MAX_LENGTH
                                                    : Math.min(Block.MAX_LENGTH, cursor.size() + Subjects.MAX_LENGTH))
                                    > maxLength)) {
                return Stop.FULL;
            }
            Cursor.Copy copy = !isThere
                    ? Cursor.Copy.BROKEN
                    : goesOn ? cursor.copyNextPiece(out, this::timeOf) : cursor.copyTo(out, timeOf(cursor.timeMs()));
            if (copy == Cursor.Copy.DONE) {
                next++;
            } else if (copy == Cursor.Copy.BROKEN) {
                stream.content.onDamaged(SequenceSet.of(next));
                return out.length() > 0 ? Stop.FULL : passLoss(until);
            }
        }
    }

    private Stop passLoss(long until) {
        gap = served.lost(next);
        next = gap == null ? next : Math.min(until, gap.next());
        return gap == null ? Stop.WAIT : Stop.GAP;
    }

    private long timeOf(long storedMs) {
        return keepsTimes ? storedMs : stream.timeline().timeOf(next, storedMs);
    }
}

package dev.weft.streams.storage;

import dev.weft.client.internal.stream.Replies;
import dev.weft.protocol.stream.Block;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a stream from a sequence number on. It accounts for every number: as a block, or as a gap. */
public final class Cursor {
    private final StoredStream stream;
    private final MessageLog log;
    private final int windowLength;
    private @Nullable Scanner scanner;
    private @Nullable String damage;
    private Gap gap = new Gap(0, 0, Replies.REMOVED, "");
    private long next;
    private boolean isInMessage;
    private boolean isBlockUnused;

    /** What a step has come to. */
    public enum Step {
        /** Its first messages may lie before the place that was asked for. */
        BLOCK,
        GAP,
        END
    }

    /** The messages from one number up to another, which is not among them. The cause is a value of {@link Replies#GAP}. */
    public record Gap(long from, long until, String cause, String detail) {}

    Cursor(StoredStream stream, MessageLog log, long from, int windowLength) {
        this.stream = stream;
        this.log = log;
        this.windowLength = windowLength;
        next = from;
    }

    /** The first message that has not been given in full. */
    public long next() {
        return next;
    }

    /** After a step that came to one, until the next. */
    public Block block() {
        return Objects.requireNonNull(scanner).block;
    }

    /** Likewise. */
    public Gap gap() {
        return gap;
    }

    /** Has the next step give the same block again, for its messages from this one on. */
    public void keep(long sequence) {
        isBlockUnused = true;
        next = sequence;
    }

    public Step step() throws IOException {
        if (next < log.first()) {
            scanner = null;
            isBlockUnused = false;
            return skipTo(
                    log.first(), Replies.REMOVED, "were purged, or removed by its retention, before they were read.");
        }
        if (next >= log.next()) {
            return Step.END;
        }
        if (scanner == null) {
            scanner = log.scanFrom(log.seek(next), windowLength);
        }
        while (isBlockUnused || advance(scanner)) {
            isBlockUnused = false;
            Block block = scanner.block;
            if (block.sequence() > next) {
                isBlockUnused = true;
                return skipMissing(block.sequence());
            }
            if ((block.sequence() == next || block.end() > next) && (isInMessage || !block.continues())) {
                isInMessage = block.count() == 0;
                next = block.end();
                damage = null;
                return Step.BLOCK;
            }
        }
        return skipMissing(log.next());
    }

    private boolean advance(Scanner from) throws IOException {
        boolean found = from.next();
        if (from.damage() != null) {
            damage = from.damage();
            isInMessage = false;
        }
        return found;
    }

    private Step skipMissing(long until) {
        if (damage == null) {
            return skipTo(until, Replies.LOST, "were lost before it was copied here.");
        }
        skipTo(
                until,
                Replies.DAMAGED,
                "are damaged, in " + damage + ". Check the disk, and restore a backup or replace this replica.");
        stream.onDamage(gap.detail);
        return Step.GAP;
    }

    private Step skipTo(long until, String cause, String what) {
        gap = new Gap(
                next,
                until,
                cause,
                "Messages %d to %d of the stream %s %s"
                        .formatted(next, until - 1, stream.spec().name(), what));
        next = until;
        isInMessage = false;
        return Step.GAP;
    }
}

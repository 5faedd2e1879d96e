package dev.weft.streams.storage;

import dev.weft.protocol.stream.Block;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * One stream's blocks, in order. Sequence numbers and times only rise, and each term can be read from its start, so the files are
 * their own index: a search reads a few dozen KiB, and memory does not grow with them.
 */
final class MessageLog {
    private static final System.Logger LOG = System.getLogger(MessageLog.class.getName());

    private final Archives archives;
    private final Path markFile;
    private final List<StreamExtent> parts = new ArrayList<>();
    private Recorder.@Nullable Recording recording;

    /** The oldest message that is kept, and a position at or before it. */
    private long first = 1;

    private long start;
    private SyncCheckpoint end = new SyncCheckpoint(0, 1, 0);
    private long synced;

    /** Where the oldest file that has not been deleted begins. */
    private long deleted;

    MessageLog(Archives archives, Path markFile) {
        this.archives = archives;
        this.markFile = markFile;
    }

    long first() {
        return first;
    }

    long next() {
        return end.next();
    }

    long lastTimeMs() {
        return end.timeMs();
    }

    long endPosition() {
        return end.position();
    }

    long bytes() {
        return parts.stream()
                .mapToLong(part -> Math.max(0, part.end() - Math.max(start, part.base())))
                .sum();
    }

    Scanner scanFrom(long position, int windowLength) {
        return new Scanner(archives.directory, parts, Math.max(start, position), windowLength);
    }

    boolean hasOpenPart() {
        return recording != null && archives.isRecording(last().archive());
    }

    /** The caller saves the state before it appends, so that a restart finds the part. */
    void openPart() throws IOException {
        closePart();
        Recorder.Recording opened = archives.recorder().open();
        long base = BitUtil.align(end.position(), (long) StreamExtent.TERM_LENGTH);
        parts.add(new StreamExtent(archives.number(), opened.id, base, base));
        recording = opened;
    }

    void closePart() {
        if (recording != null && hasOpenPart()) {
            recording.close();
        }
        recording = null;
    }

    /** Adds checked blocks that end a commit. After a failure none of them counts, unless a restart finds them all. */
    void append(byte[] blocks, int offset, int limit, boolean syncs) throws IOException {
        Recorder.Recording open = Objects.requireNonNull(recording);
        var block = new Block();
        long firstAdded = block.wrap(blocks, offset).sequence();
        try {
            for (int at = offset; at < limit; at += block.length()) {
                open.offer(block.wrap(blocks, at));
            }
            var reached = new SyncCheckpoint(last().base() + open.flush(), block.end(), block.timeMs());
            if (syncs) {
                syncTo(reached);
            }
            first = first == next() ? firstAdded : first;
            moveEnd(reached);
        } catch (IOException e) {
            closePart();
            throw e;
        }
    }

    void sync() throws IOException {
        syncTo(end);
    }

    /** A position at or before the block in which this message, or else the next that there is, begins. */
    long seek(long sequence) throws IOException {
        return seek(block -> block.sequence() < sequence || (block.sequence() == sequence && !block.continues()));
    }

    /** The first message that was stored at this time or later, or the next to come. */
    long sequenceAt(long timeMs) throws IOException {
        Scanner scanner = scanFrom(seek(block -> block.timeMs() < timeMs), 0);
        long sequence = first;
        while (scanner.next() && scanner.block.timeMs() < timeMs) {
            sequence = scanner.block.end();
        }
        return Math.max(first, sequence);
    }

    /** The newest message from which on so many bytes are kept. */
    long sequenceKeeping(long bytes) throws IOException {
        long position = start;
        long left = bytes;
        for (int i = parts.size() - 1; i >= 0 && left > 0; i--) {
            position = Math.max(parts.get(i).base(), parts.get(i).end() - left);
            left -= parts.get(i).end() - position;
        }
        Scanner scanner = scanFrom(position - position % StreamExtent.TERM_LENGTH, 0);
        long sequence = first;
        while (scanner.position() <= position
                && scanner.next()
                && (scanner.blockPosition() <= position || sequence == first)) {
            sequence = scanner.block.sequence();
        }
        return Math.max(first, sequence);
    }

    /** Forgets the messages before this one, which may lie beyond the end. */
    void dropBefore(long sequence) throws IOException {
        if (sequence >= next()) {
            start = end.position();
            end = new SyncCheckpoint(end.position(), sequence, end.timeMs());
        } else if (sequence > first) {
            Scanner scanner = scanFrom(seek(sequence), 0);
            start = scanner.position();
            while (scanner.next() && scanner.block.sequence() < sequence && scanner.block.end() <= sequence) {
                start = scanner.position();
            }
        }
        first = Math.max(first, sequence);
    }

    void skipTo(long sequence) throws IOException {
        if (sequence > next() && first == next()) {
            dropBefore(sequence);
        } else if (sequence > next()) {
            end = new SyncCheckpoint(end.position(), sequence, end.timeMs());
        }
    }

    boolean hasFilesToDelete() {
        return !parts.isEmpty()
                && isDropped(parts.get(0), Math.max(deleted, parts.get(0).base()));
    }

    /** The caller has saved the state that no longer needs them. */
    void deleteDroppedFiles() throws IOException {
        while (hasFilesToDelete()) {
            StreamExtent part = parts.get(0);
            long position = Math.max(deleted, part.base());
            Files.deleteIfExists(part.segment(archives.directory, position));
            deleted = position + StreamExtent.SEGMENT_LENGTH;
            if (deleted > part.end()) {
                deleted = parts.remove(0).end();
            }
        }
    }

    void save(DataOutput out) throws IOException {
        for (long number : new long[] {first, start, deleted, end.position(), end.next(), end.timeMs(), parts.size()}) {
            out.writeLong(number);
        }
        for (StreamExtent part : parts) {
            for (long number : new long[] {part.archive(), part.recording(), part.base(), part.end()}) {
                out.writeLong(number);
            }
        }
    }

    void load(DataInput in) throws IOException {
        first = in.readLong();
        start = in.readLong();
        deleted = in.readLong();
        end = new SyncCheckpoint(in.readLong(), in.readLong(), in.readLong());
        synced = end.position();
        for (long count = in.readLong(); count > 0; count--) {
            parts.add(new StreamExtent(in.readLong(), in.readLong(), in.readLong(), in.readLong()));
            archives.onNamed(last().archive());
        }
    }

    /** Finds the commits that were made after the state was saved, and leaves out one that is unfinished. */
    void recover() throws IOException {
        if (parts.isEmpty()) {
            return;
        }
        SyncCheckpoint mark = SyncCheckpoint.read(markFile);
        if (mark != null && mark.position() > Math.max(end.position(), last().base())) {
            moveEnd(mark);
            synced = mark.position();
        }
        StreamExtent open = last().withEnd(Long.MAX_VALUE);
        var scanner = new Scanner(archives.directory, List.of(open), last().end(), StreamExtent.TERM_LENGTH);
        long lastBlock = scanner.position();
        while (scanner.nextUndamaged()) {
            lastBlock = scanner.position();
            if (scanner.block.endsCommit()) {
                moveEnd(new SyncCheckpoint(lastBlock, scanner.block.end(), scanner.block.timeMs()));
            }
        }
        if (lastBlock > last().end() || !scanner.isAtBlank(open)) {
            LOG.log(
                    Level.WARNING,
                    "Repaired a torn tail: what follows byte %d of %s was not finished, and is left out. The next message is %d."
                            .formatted(
                                    open.offsetInSegment(last().end()),
                                    open.segment(archives.directory, last().end()),
                                    next()));
        }
        sync();
        for (long unused = open.segmentStart(last().end()) + StreamExtent.SEGMENT_LENGTH;
                Files.deleteIfExists(open.segment(archives.directory, unused));
                unused += StreamExtent.SEGMENT_LENGTH) {
            // A large commit may have got further.
        }
    }

    /** The last term whose first block passes the test, which holds up to some block and for none after it. */
    private long seek(Predicate<Block> isNotPast) throws IOException {
        long low = start / StreamExtent.TERM_LENGTH;
        long high = end.position() / StreamExtent.TERM_LENGTH;
        while (low < high) {
            long middle = (low + high + 1) / 2;
            Scanner scanner = scanFrom(middle * StreamExtent.TERM_LENGTH, 0);
            if (scanner.next() && isNotPast.test(scanner.block)) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return Math.max(start, low * StreamExtent.TERM_LENGTH);
    }

    private void syncTo(SyncCheckpoint reached) throws IOException {
        if (parts.isEmpty() || reached.position() <= Math.max(synced, last().base())) {
            return;
        }
        StreamExtent part = last();
        long from = Math.max(synced, part.base());
        boolean hasNewFile = false;
        for (long segment = part.segmentStart(from);
                segment < reached.position();
                segment += StreamExtent.SEGMENT_LENGTH) {
            archives.disk.sync(part.segment(archives.directory, segment));
            hasNewFile |= segment >= from;
        }
        if (hasNewFile) {
            archives.disk.sync(part.directory(archives.directory));
        }
        reached.write(markFile);
        synced = reached.position();
    }

    private boolean isDropped(StreamExtent part, long segmentStart) {
        return start >= segmentStart + StreamExtent.SEGMENT_LENGTH
                || (start >= part.end() && (parts.size() > 1 || recording == null));
    }

    private void moveEnd(SyncCheckpoint reached) {
        end = reached;
        parts.set(parts.size() - 1, last().withEnd(reached.position()));
    }

    private StreamExtent last() {
        return parts.get(parts.size() - 1);
    }
}

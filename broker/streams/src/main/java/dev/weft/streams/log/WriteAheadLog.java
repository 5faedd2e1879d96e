package dev.weft.streams.log;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Records;
import dev.weft.streams.disk.Checksums;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.disk.SafeFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.agrona.CloseHelper;

/**
 * The journal of the streams with one replica, so that one sync covers them all. Its two files take turns: a checkpoint begins a new
 * <i>epoch</i> in the other file, and when it is done the last one is needless. They are overwritten in place, where a sync costs a third of
 * what it does at a file's end.
 *
 * <pre>
 *  0 u32 CRC32C of the rest, salted by the epoch   16 i64 how many bytes were known to be synced
 *  4 i32 length of the entry                       24 the entry
 *  8 i64 how many bytes were ever written before
 * </pre>
 */
public final class WriteAheadLog implements Closeable {
    public static final int HEADER_LENGTH = 24;

    static final int POSITION_AT = 8;
    static final int SYNCED_AT = 16;

    private static final int PAGE = 4096;
    private static final int MAX_GROWTH = 1 << 20;

    private final Disk disk;
    private final Path directory;
    private final SafeFile startFile;
    private final Disk.File[] files = new Disk.File[2];
    private final long[] sizes = new long[2];
    private final Start start;
    private long epoch;
    private long epochPosition;
    private long position;
    private long synced;

    /** What the latest record says of that. */
    private long toldSynced;

    private long lastEntryEnd;

    /** Where the part begins that no checkpoint covers. */
    public record Start(long epoch, long position) {}

    /** Hears what a start finds. */
    public interface Replay {
        void onEntry(Bytes entry, long epoch) throws IOException;

        /** Entries are missing that had been synced. */
        void onDamage(Path file);

        /** An entry was not finished, and is left out with all that follows it. */
        void onTornTail(Path file);
    }

    public WriteAheadLog(Path directory, Disk disk) throws IOException {
        this.disk = disk;
        this.directory = directory;
        startFile = new SafeFile(directory.resolve("start"), disk);
        byte[] saved = startFile.readAndMend();
        if (saved == null && startFile.hasBothCopies()) {
            throw new IOException(
                    "both copies of " + directory.resolve("start")
                            + " are damaged. Move that directory away, which loses what was stored in the last moments before a crash.");
        }
        start = saved == null ? new Start(0, 0) : Records.decode(Start.class, saved);
        try {
            for (int i = 0; i < files.length; i++) {
                files[i] = disk.open(path(i), true);
                sizes[i] = files[i].size();
            }
            if (saved == null) {
                startFile.write(Records.encode(Start.class, start));
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** How many bytes were ever written. */
    public long position() {
        return position;
    }

    public long epochBytes() {
        return position - epochPosition;
    }

    /**
     * Gives the entries that no checkpoint covers, and syncs them. The caller then makes a checkpoint, and {@linkplain #forgetBefore forgets} all before the
     * {@link #nextEpoch}. It writes nothing before that.
     *
     * @param limit the position from which entries are known to have failed
     */
    public void recover(long limit, Replay replay) throws IOException {
        var reader = new JournalReader(files, start);
        position = start.position;
        JournalReader.Found found = reader.next();
        for (;
                found != null && found.position() < limit && (found.position() == position || wasSynced(position));
                found = reader.next()) {
            if (found.position() != position) {
                replay.onDamage(path(found.epoch()));
            }
            if (found.entry().length() > 0) {
                replay.onEntry(found.entry(), found.epoch());
            }
            position = found.position() + HEADER_LENGTH + found.entry().length();
        }
        if (position < limit && (found != null || reader.endsTorn())) {
            replay.onTornTail(path(start.epoch));
        }
        disk.sync(path(0));
        disk.sync(path(1));
        epoch = start.epoch + 1;
        synced = position;
        toldSynced = position;
    }

    /** The entry follows room for the header. */
    public void write(ByteWriter record) throws IOException {
        int index = (int) (epoch % 2);
        ByteBuffer.wrap(record.array())
                .order(LITTLE_ENDIAN)
                .putInt(Integer.BYTES, record.length() - HEADER_LENGTH)
                .putLong(POSITION_AT, position)
                .putLong(SYNCED_AT, synced);
        record.setInt(0, checksum(epoch, record.array(), 0, record.length() - HEADER_LENGTH));
        long end = epochBytes() + record.length();
        if (end > sizes[index]) {
            grow(index, end + Math.min(MAX_GROWTH, end));
        }
        files[index].write(epochBytes(), record.view());
        sizes[index] = Math.max(sizes[index], end);
        position += record.length();
        toldSynced = synced;
        lastEntryEnd = record.length() > HEADER_LENGTH ? position : lastEntryEnd;
    }

    /** Returns what syncs all that has been written. It may run on any thread, and the caller then tells {@link #onSynced} the present position. */
    public IoTask syncTask() {
        boolean hasEarlier = synced < epochPosition;
        long ofEpoch = epoch;
        return () -> {
            if (hasEarlier) {
                disk.sync(path(ofEpoch - 1));
            }
            disk.sync(path(ofEpoch));
        };
    }

    public void onSynced(long upTo) {
        synced = Math.max(synced, upTo);
    }

    public boolean hasUnsynced() {
        return synced < lastEntryEnd;
    }

    /** Notes that the last entries are synced, so that damage to them is not taken for an unfinished write. */
    public void noteSynced() throws IOException {
        if (toldSynced < lastEntryEnd && synced >= lastEntryEnd) {
            var empty = new ByteWriter(HEADER_LENGTH);
            empty.truncate(HEADER_LENGTH);
            write(empty);
        }
    }

    /** Goes on in the other file, whose epoch must be needless. */
    public Start nextEpoch() {
        epoch++;
        epochPosition = position;
        return new Start(epoch, position);
    }

    /** A checkpoint covers all that came before. It may run on any thread. */
    public void forgetBefore(Start covered) throws IOException {
        startFile.write(Records.encode(Start.class, covered));
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(files);
    }

    /** Page by page, or the kernel would keep the file in large pages, and write a whole one at each sync. */
    private void grow(int index, long wanted) {
        Bytes zeros = Bytes.of(new byte[PAGE]);

        try {
            for (; sizes[index] < wanted; sizes[index] += PAGE) {
                files[index].write(sizes[index], zeros);
            }
        } catch (IOException full) {
            // It only makes syncs quicker.
        }
    }

    /** Whether some record says that what begins here had been synced. */
    private boolean wasSynced(long from) throws IOException {
        var reader = new JournalReader(files, start);
        for (JournalReader.Found found = reader.next(); found != null; found = reader.next()) {
            if (found.synced() > from) {
                return true;
            }
        }
        return false;
    }

    static int checksum(long ofEpoch, byte[] bytes, int header, int entryLength) {
        return Checksums.of(ofEpoch + 1, bytes, header + Integer.BYTES, HEADER_LENGTH - Integer.BYTES + entryLength);
    }

    private Path path(long ofEpoch) {
        return directory.resolve("entries." + ofEpoch % 2);
    }
}

package dev.weft.streams.log;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.Disk;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds the sound records of a {@link WriteAheadLog}: those of one epoch, and then of the next. It searches on behind what is damaged. */
final class JournalReader {
    private static final int CHUNK = 256 * 1024;

    private final Disk.File[] files;
    private final WriteAheadLog.Start start;
    private byte[] window = {};
    private long windowAt;
    private int windowLength;
    private long epoch;
    private long size;
    private long at;

    /** The position at which the epoch begins, or -1 until a record has told. */
    private long base;

    private boolean isBegun;

    /** The entry is good until the next is read. */
    record Found(long epoch, long position, long synced, Bytes entry) {}

    JournalReader(Disk.File[] files, WriteAheadLog.Start start) throws IOException {
        this.files = files;
        this.start = start;
        begin(start.epoch(), start.position());
    }

    /** Whether a record was begun behind the last sound one. */
    boolean endsTorn() {
        return isBegun;
    }

    @Nullable
    Found next() throws IOException {
        long longestEpoch = files[(int) (start.epoch() % 2)].size();
        for (; at + WriteAheadLog.HEADER_LENGTH <= size; at++) {
            int header = load(WriteAheadLog.HEADER_LENGTH);
            long position = ByteReader.longAt(window, header + WriteAheadLog.POSITION_AT);
            long claimedBase = position - at;
            int length = ByteReader.intAt(window, header + Integer.BYTES);
            if (base >= 0
                    ? claimedBase != base
                    : claimedBase < start.position() || claimedBase - start.position() > longestEpoch) {
                continue;
            }
            if (length >= 0 && length <= size - at - WriteAheadLog.HEADER_LENGTH) {
                header = load(WriteAheadLog.HEADER_LENGTH + length);
                if (ByteReader.intAt(window, header) == WriteAheadLog.checksum(epoch, window, header, length)) {
                    base = claimedBase;
                    isBegun = false;
                    at += WriteAheadLog.HEADER_LENGTH + length;
                    return new Found(
                            epoch,
                            position,
                            ByteReader.longAt(window, header + WriteAheadLog.SYNCED_AT),
                            new Bytes(window, header + WriteAheadLog.HEADER_LENGTH, length));
                }
            }
            isBegun |= base >= 0 && length > 0;
        }
        if (epoch > start.epoch()) {
            return null;
        }
        begin(epoch + 1, -1);
        return next();
    }

    private void begin(long ofEpoch, long knownBase) throws IOException {
        epoch = ofEpoch;
        base = knownBase;
        size = files[(int) (epoch % 2)].size();
        at = 0;
        windowAt = 0;
        windowLength = 0;
    }

    /** Returns where in the window so many bytes from the present place are. */
    private int load(int length) throws IOException {
        if (at + length > windowAt + windowLength) {
            windowLength = (int) Math.min(Math.max(CHUNK, length), size - at);
            window = window.length < windowLength ? new byte[windowLength] : window;
            windowAt = at;
            files[(int) (epoch % 2)].read(at, window, 0, windowLength);
        }
        return (int) (at - windowAt);
    }
}

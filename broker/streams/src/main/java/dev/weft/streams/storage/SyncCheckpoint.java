package dev.weft.streams.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A place up to which a stream is known to be on disk, so that damage before it is not taken for an unfinished write. Its file is
 * not synced, since an older mark is only less exact: an i32 CRC32C of the rest, an i32 version, and the three fields as i64.
 */
record SyncCheckpoint(long position, long next, long timeMs) {
    private static final int VERSION = 1;
    private static final int LENGTH = 2 * Integer.BYTES + 3 * Long.BYTES;

    static @Nullable SyncCheckpoint read(Path file) throws IOException {
        if (!Files.exists(file) || Files.size(file) != LENGTH) {
            return null;
        }
        ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        return in.getInt() == checksum(in) && in.getInt() == VERSION
                ? new SyncCheckpoint(in.getLong(), in.getLong(), in.getLong())
                : null;
    }

    void write(Path file) throws IOException {
        ByteBuffer out = ByteBuffer.allocate(LENGTH).order(ByteOrder.LITTLE_ENDIAN);
        out.putInt(0)
                .putInt(VERSION)
                .putLong(position)
                .putLong(next)
                .putLong(timeMs)
                .flip();
        try (FileChannel channel = FileChannel.open(file, CREATE, WRITE)) {
            channel.write(out.putInt(0, checksum(out)));
        }
    }

    private static int checksum(ByteBuffer mark) {
        var crc = new CRC32C();
        crc.update(mark.slice(Integer.BYTES, LENGTH - Integer.BYTES));
        return (int) crc.getValue();
    }
}

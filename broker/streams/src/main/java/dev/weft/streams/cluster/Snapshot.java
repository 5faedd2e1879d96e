package dev.weft.streams.cluster;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The replica's state after the commands up to a position in the log.
 *
 * <p>Stored big-endian as: CRC-32C of the rest (i32), version (i32), position (i64), state.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared, and too long to copy
record Snapshot(long position, byte[] state) {
    static final int MAX_STATE_LENGTH = 256 << 20;

    private static final int VERSION = 1;
    private static final int HEADER_LENGTH = 16;

    static Snapshot read(Path file) throws IOException {
        if (Files.notExists(file)) {
            throw new DamageException(file, 0, "it is missing");
        }
        var bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        if (bytes.limit() < HEADER_LENGTH || !ChecksummedBytes.isIntact(bytes)) {
            throw new DamageException(file, 0, "the " + bytes.limit() + " bytes from there fail their checksum");
        }
        int version = bytes.getInt();
        if (version != VERSION) {
            throw new IOException(file + " has format " + version + ". Run the version of Weft that wrote it.");
        }
        return take(bytes);
    }

    /** Reads what {@link #put} wrote, which ends the buffer. */
    static Snapshot take(ByteBuffer bytes) {
        long position = bytes.getLong();
        byte[] state = new byte[bytes.remaining()];
        bytes.get(state);
        return new Snapshot(position, state);
    }

    ByteBuffer put(ByteBuffer bytes) {
        return bytes.putLong(position).put(state);
    }

    void write(Path file) throws IOException {
        SyncedFiles.replace(
                file,
                ChecksummedBytes.finish(
                        put(ChecksummedBytes.start(HEADER_LENGTH + state.length).putInt(VERSION))));
    }
}

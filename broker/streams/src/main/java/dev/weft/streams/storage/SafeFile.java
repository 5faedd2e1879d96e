package dev.weft.streams.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A small value in two files, {@code NAME.0} and {@code NAME.1}, of which one is whole whenever the power fails. They are
 * overwritten in place, which works on a full disk. Each has an i32 CRC32C of the rest, an i32 version, an i64 generation, an i32
 * length and the value.
 */
public final class SafeFile {
    private static final System.Logger LOG = System.getLogger(SafeFile.class.getName());
    private static final int VERSION = 1;
    private static final int VERSION_AT = 4;
    private static final int GENERATION_AT = 8;
    private static final int LENGTH_AT = 16;
    private static final int HEADER_LENGTH = 20;

    private final Path name;
    private final Disk disk;
    private long generation;

    SafeFile(Path name, Disk disk) {
        this.name = name;
        this.disk = disk;
    }

    /** The newest value that is whole, or null if neither is. */
    public byte @Nullable [] read() throws IOException {
        byte[] value = null;
        for (int copy = 0; copy < 2; copy++) {
            if (!Files.exists(path(copy))) {
                continue;
            }
            ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(path(copy))).order(ByteOrder.LITTLE_ENDIAN);
            int length = in.limit() < HEADER_LENGTH ? -1 : in.getInt(LENGTH_AT);
            if (length < 0 || length > in.limit() - HEADER_LENGTH || in.getInt(0) != checksum(in.array(), length)) {
                LOG.log(Level.WARNING, "The file " + path(copy) + " is damaged or unfinished, and is passed over.");
            } else if (in.getInt(VERSION_AT) != VERSION) {
                throw new IOException(path(copy) + " has the format " + in.getInt(VERSION_AT) + " of a later Weft");
            } else if (in.getLong(GENERATION_AT) > generation) {
                generation = in.getLong(GENERATION_AT);
                value = Arrays.copyOfRange(in.array(), HEADER_LENGTH, HEADER_LENGTH + length);
            }
        }
        return value;
    }

    boolean hasBothCopies() {
        return Files.exists(path(0)) && Files.exists(path(1));
    }

    /** For a value whose predecessor would do if this copy were damaged. */
    void write(byte[] value) throws IOException {
        Path path = path(generation + 1);
        boolean isNew = !Files.exists(path);
        ByteBuffer out = ByteBuffer.allocate(HEADER_LENGTH + value.length).order(ByteOrder.LITTLE_ENDIAN);
        out.putInt(0)
                .putInt(VERSION)
                .putLong(generation + 1)
                .putInt(value.length)
                .put(value)
                .flip();
        out.putInt(0, checksum(out.array(), value.length));
        try (FileChannel channel = FileChannel.open(path, CREATE, WRITE)) {
            while (out.hasRemaining()) {
                channel.write(out);
            }
        }
        disk.sync(path);
        if (isNew) {
            disk.sync(name.resolveSibling("."));
        }
        generation++;
    }

    public void writeBoth(byte[] value) throws IOException {
        write(value);
        write(value);
    }

    /** The older first, so that a crash in between does not bring that back. */
    void delete() throws IOException {
        Files.deleteIfExists(path(generation + 1));
        Files.deleteIfExists(path(generation));
        disk.sync(name.resolveSibling("."));
    }

    private Path path(long ofGeneration) {
        return name.resolveSibling(name.getFileName() + "." + ofGeneration % 2);
    }

    private static int checksum(byte[] file, int valueLength) {
        var crc = new CRC32C();
        crc.update(file, VERSION_AT, HEADER_LENGTH - VERSION_AT + valueLength);
        return (int) crc.getValue();
    }
}

package dev.weft.streams.disk;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A value in two files, {@code NAME.0} and {@code NAME.1}, of which one is whole whenever the power fails or a bit flips. They are
 * overwritten in place, which works on a full disk. Each has an i32 CRC32C of the rest, an i32 version, an i64 generation, an i32
 * length and the value.
 */
public final class SafeFile {
    public static final int VERSION = 2;

    private static final System.Logger LOG = System.getLogger(SafeFile.class.getName());
    private static final int VERSION_AT = 4;
    private static final int GENERATION_AT = 8;
    private static final int LENGTH_AT = 16;
    private static final int HEADER_LENGTH = 20;

    private final Path name;
    private final Disk disk;
    private long generation;
    private int version = VERSION;
    private boolean areAlike;

    /** Whether the newest copy was only read. Its writer may have died before the sync, and the other must not be touched until that is done. */
    private boolean mayBeUnsynced;

    public SafeFile(Path name, Disk disk) {
        this.name = name;
        this.disk = disk;
    }

    /** The newest value that is whole, or null if neither is. */
    public byte @Nullable [] read() throws IOException {
        byte[] value = null;
        areAlike = false;
        generation = 0;
        for (int copy = 0; copy < 2; copy++) {
            if (!disk.exists(path(copy))) {
                continue;
            }
            byte[] file = disk.readAll(path(copy));
            int length = file.length < HEADER_LENGTH ? -1 : ByteReader.intAt(file, LENGTH_AT);
            if (length < 0
                    || length > file.length - HEADER_LENGTH
                    || ByteReader.intAt(file, 0) != checksum(file, length)) {
                LOG.log(Level.WARNING, "The file " + path(copy) + " is damaged or unfinished, and is passed over.");
                continue;
            }
            if (ByteReader.intAt(file, VERSION_AT) > VERSION) {
                throw new IOException(
                        path(copy) + " has the format " + ByteReader.intAt(file, VERSION_AT) + " of a later Weft");
            }
            byte[] found = Arrays.copyOfRange(file, HEADER_LENGTH, HEADER_LENGTH + length);
            areAlike = Arrays.equals(found, value);
            if (ByteReader.longAt(file, GENERATION_AT) > generation) {
                generation = ByteReader.longAt(file, GENERATION_AT);
                version = ByteReader.intAt(file, VERSION_AT);
                value = found;
            }
        }
        mayBeUnsynced = value != null;
        return value;
    }

    /** Likewise, and from then on neither a power cut nor one flipped bit can bring an earlier value back. */
    public byte @Nullable [] readAndMend() throws IOException {
        byte[] value = read();
        if (value != null && !areAlike && version == VERSION) {
            write(value);
        }
        return value;
    }

    /** Of the value that was read. */
    public int version() {
        return version;
    }

    /** If not, and neither is whole, a crash has cut off the first write. */
    public boolean hasBothCopies() {
        return disk.exists(path(0)) && disk.exists(path(1));
    }

    public void write(byte[] value) throws IOException {
        if (mayBeUnsynced) {
            disk.sync(path(generation));
            disk.sync(Objects.requireNonNull(name.getParent()));
            mayBeUnsynced = false;
        }
        writeCopy(value);
        writeCopy(value);
    }

    private void writeCopy(byte[] value) throws IOException {
        Path path = path(generation + 1);
        boolean isNew = !disk.exists(path);
        ByteWriter out = new ByteWriter(HEADER_LENGTH + value.length)
                .putInt(0)
                .putInt(VERSION)
                .putLong(generation + 1)
                .putInt(value.length)
                .put(value);
        out.setInt(0, checksum(out.array(), value.length));
        try (Disk.File file = disk.open(path, true)) {
            file.write(0, out.view());
        }
        disk.sync(path);
        if (isNew) {
            disk.sync(Objects.requireNonNull(name.getParent()));
        }
        generation++;
    }

    private Path path(long ofGeneration) {
        return name.resolveSibling(name.getFileName() + "." + ofGeneration % 2);
    }

    private static int checksum(byte[] file, int valueLength) {
        return Checksums.of(0, file, VERSION_AT, HEADER_LENGTH - VERSION_AT + valueLength);
    }
}

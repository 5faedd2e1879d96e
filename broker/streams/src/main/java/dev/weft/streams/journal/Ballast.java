package dev.weft.streams.journal;

import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.Limits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;

/** A file that only takes space. Opening the streams needs a little, so it is given up if others have filled the disk, and they can then be read and purged. */
final class Ballast {
    private static final int SHARE_OF_THE_RESERVE = 16;

    private final Path file;
    private final Disk disk;
    private final long reserveBytes;
    private boolean isLaid;

    Ballast(Path file, Disk disk, Limits limits) {
        this.file = file;
        this.disk = disk;
        reserveBytes = limits.reserveBytes();
    }

    void dropIfNeeded(long freeBytes) throws IOException {
        if (freeBytes < reserveBytes / 2) {
            isLaid = false;
            disk.delete(file);
        }
    }

    /** For a disk that has room. */
    void lay() throws IOException {
        if (!isLaid) {
            int length = (int) (reserveBytes / SHARE_OF_THE_RESERVE);
            try (Disk.File open = disk.open(file, true)) {
                if (open.size() < length) {
                    open.write(0, Bytes.of(new byte[length]));
                    disk.sync(file);
                    disk.sync(Objects.requireNonNull(file.getParent()));
                }
            }
            isLaid = true;
        }
    }
}

package dev.weft.streams.disk;

import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Joins writes that follow each other in one file, since the kernel takes one long write at half the cost of many short ones. */
public final class WriteBuffer {
    private final int capacity;
    private final ByteWriter bytes;
    private @Nullable Place place;

    private record Place(StreamFiles files, Path path, long position) {}

    public WriteBuffer(Limits limits) {
        capacity = limits.stepBytes();
        bytes = new ByteWriter(capacity);
    }

    /** If that fails, it still has the bytes. */
    public void flush() throws IOException {
        if (place != null) {
            place.files.writeNow(place.path, place.position, bytes.view());
            place = null;
        }
    }

    /** Gives up what it has for this file, or for one in this directory. */
    public void forget(Path path) {
        place = place != null && place.path.startsWith(path) ? null : place;
    }

    void flush(Path path) throws IOException {
        if (place != null && place.path.equals(path)) {
            flush();
        }
    }

    void write(StreamFiles files, Path path, long position, Bytes more) throws IOException {
        if (place == null
                || place.position + bytes.length() != position
                || bytes.length() + more.length() > capacity
                || !place.path.equals(path)) {
            flush();
            if (more.length() > capacity / 2) {
                files.writeNow(path, position, more);
                return;
            }
            place = new Place(files, path, position);
            bytes.truncate(0);
        }
        bytes.put(more);
    }
}

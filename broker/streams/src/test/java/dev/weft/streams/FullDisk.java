package dev.weft.streams;

import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.RealDisk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** Has no space but what is deleted. */
final class FullDisk extends RealDisk {
    private final AtomicLong free = new AtomicLong();

    @Override
    public long freeBytes(Path directory) {
        return free.get();
    }

    @Override
    public void delete(Path path) throws IOException {
        free.addAndGet(Files.isRegularFile(path) ? Files.size(path) : 0);
        super.delete(path);
    }

    @Override
    public File open(Path path, boolean creates) throws IOException {
        File file = super.open(path, creates);
        return new File() {
            @Override
            public int read(long position, byte[] into, int offset, int length) throws IOException {
                return file.read(position, into, offset, length);
            }

            @Override
            public void write(long position, Bytes bytes) throws IOException {
                long growth = Math.max(0, position + bytes.length() - size());
                if (growth > free.get()) {
                    throw new IOException("No space left on device");
                }
                free.addAndGet(-growth);
                file.write(position, bytes);
            }

            @Override
            public long size() throws IOException {
                return file.size();
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }
}

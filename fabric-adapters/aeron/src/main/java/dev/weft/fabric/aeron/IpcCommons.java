package dev.weft.fabric.aeron;

import dev.weft.fabric.Commons;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Poller;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.agrona.IoUtil;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** The commons of one directory. A region is a file, and each of its doorbells a socket beside it. */
record IpcCommons(Layout layout, Poller poller) implements Commons {
    private static final String MEMORY = "ring";
    private static final int ZEROS_LENGTH = 64 * 1024;

    private record Mapping(MappedByteBuffer mapping, AtomicBuffer memory, Runnable onClose) implements Region {
        @Override
        public void close() {
            IoUtil.unmap(mapping);
            onClose.run();
        }
    }

    /** The file is written out, so that a full volume is an error now and no fault later. */
    @Override
    public Region create(long id, int length) {
        SharedMemory.requireForRegion(layout, length);
        Path directory = layout.region(id);
        Runnable delete = () -> IoUtil.delete(directory.toFile(), true);
        try {
            Layout.shareWithGroup(Files.createDirectory(directory));
            try (var out = Files.newOutputStream(directory.resolve(MEMORY), StandardOpenOption.CREATE_NEW)) {
                var zeros = new byte[ZEROS_LENGTH];
                for (int left = length; left > 0; left -= zeros.length) {
                    out.write(zeros, 0, Math.min(left, zeros.length));
                }
            }
            Layout.shareWithGroup(directory.resolve(MEMORY));
            return map(id, delete);
        } catch (IOException e) {
            delete.run();
            throw failure(e);
        }
    }

    @Override
    public Region open(long id) {
        try {
            return map(id, () -> {});
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public Bell listen(long id, int number) {
        try {
            return SocketBell.listen(layout.region(id).resolve(Integer.toString(number)), poller);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public Bell connect(long id, int number) {
        try {
            return SocketBell.connect(layout.region(id).resolve(Integer.toString(number)), poller);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private Region map(long id, Runnable onClose) throws IOException {
        try (var file = FileChannel.open(
                layout.region(id).resolve(MEMORY), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MappedByteBuffer mapping = file.map(FileChannel.MapMode.READ_WRITE, 0, file.size());
            return new Mapping(mapping, new UnsafeBuffer(mapping), onClose);
        }
    }

    private FabricException failure(IOException e) {
        return new FabricException(
                "Cannot share memory in " + layout + ": " + Problems.describe(e)
                        + ". Check its free space, this user's right to write there, and 'ulimit -n'.",
                e);
    }
}

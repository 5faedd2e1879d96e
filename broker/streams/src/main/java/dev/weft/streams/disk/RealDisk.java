package dev.weft.streams.disk;

import dev.weft.protocol.stream.Bytes;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The file system. */
public class RealDisk implements Disk {
    /** The JDK copies each read and write through a direct buffer of its size, which it keeps. */
    private static final int MAX_TRANSFER = 256 * 1024;

    private static final int JOBS_AT_ONCE = 64;

    private volatile @Nullable Thread latest;

    private final ThreadPoolExecutor background =
            new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), body -> {
                var thread = new Thread(body, "weft-streams-sync");
                thread.setDaemon(true);
                latest = thread;
                return thread;
            });

    private record RealFile(FileChannel channel) implements File {
        @Override
        public int read(long position, byte[] into, int offset, int length) throws IOException {
            int done = 0;
            for (int count = 0; count >= 0 && done < length; done += Math.max(0, count)) {
                count = channel.read(
                        ByteBuffer.wrap(into, offset + done, Math.min(MAX_TRANSFER, length - done)), position + done);
            }
            return done;
        }

        @Override
        public void write(long position, Bytes bytes) throws IOException {
            for (int done = 0; done < bytes.length(); ) {
                done += channel.write(
                        ByteBuffer.wrap(
                                bytes.array(), bytes.offset() + done, Math.min(MAX_TRANSFER, bytes.length() - done)),
                        position + done);
            }
        }

        @Override
        public long size() throws IOException {
            return channel.size();
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    @Override
    public File open(Path path, boolean creates) throws IOException {
        return new RealFile(
                creates
                        ? FileChannel.open(
                                path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.CREATE)
                        : FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE));
    }

    /** By its name, so that it fails for a file that has been deleted. */
    @Override
    public void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(false);
        }
    }

    @Override
    public boolean exists(Path path) {
        return Files.exists(path);
    }

    @Override
    public List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        }
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        Files.createDirectory(directory);
    }

    @Override
    public void move(Path from, Path to) throws IOException {
        Files.move(from, to);
    }

    @Override
    public void delete(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (Path each : list(path)) {
                delete(each);
            }
        }
        Files.deleteIfExists(path);
    }

    @Override
    public long freeBytes(Path directory) {
        return directory.toFile().getUsableSpace();
    }

    @Override
    public void inBackground(Runnable job) {
        background.execute(job);
    }

    /** Syncs that wait at the same time share the file system's commits. */
    @Override
    public void together(List<IoTask> jobs) throws IOException {
        if (jobs.size() < 2) {
            Disk.super.together(jobs);
            return;
        }
        ExecutorService threads = Executors.newFixedThreadPool(JOBS_AT_ONCE, background.getThreadFactory());
        try {
            for (Future<Boolean> each : threads.invokeAll(jobs.stream()
                    .<Callable<Boolean>>map(job -> () -> {
                        job.run();
                        return true;
                    })
                    .toList())) {
                each.get();
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("it was interrupted", e);
        } finally {
            threads.shutdown();
        }
    }

    @Override
    public void awaitBackground() {
        CompletableFuture.runAsync(() -> {}, background).join();
    }

    @Override
    public void endBackground() {
        Thread thread = latest;
        background.setKeepAliveTime(1, TimeUnit.NANOSECONDS);
        try {
            if (thread != null) {
                TimeUnit.SECONDS.timedJoin(thread, 1);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            background.setKeepAliveTime(1, TimeUnit.SECONDS);
        }
    }
}

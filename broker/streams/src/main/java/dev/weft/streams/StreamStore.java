package dev.weft.streams;

import dev.weft.broker.Broker;
import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Text;
import dev.weft.protocol.store.StorePort;
import dev.weft.streams.cluster.ReplicatedLog;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.disk.RealDisk;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.loop.WallClock;
import dev.weft.streams.node.StoreNode;
import dev.weft.streams.state.Storage;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/** Keeps durable streams for a broker in this process, at whose router it has a place. Close it before the broker. Safe from any thread. */
public final class StreamStore implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(StreamStore.class.getName());
    private static final int MIN_MAX_MESSAGE = 1024 * 1024;
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final long IDLE_POLL_NS = TimeUnit.MILLISECONDS.toNanos(5);

    private final StorePort port;
    private final StoreThread thread;
    private final StallWatch stallWatch;
    private final StoreNode node;
    private final Disk disk;
    private final FileChannel lock;
    private final Path sharedMemory;
    private final AtomicBoolean isClosed = new AtomicBoolean();

    private StreamStore(
            StorePort port, StoreThread thread, StoreNode node, Disk disk, FileChannel lock, Path sharedMemory) {
        this.port = port;
        this.thread = thread;
        stallWatch = new StallWatch(thread, port);
        this.node = node;
        this.disk = disk;
        this.lock = lock;
        this.sharedMemory = sharedMemory;
    }

    /**
     * Opens the streams, and repairs what a crash has left. Those with one replica are served by the time that this returns.
     *
     * @throws StoreException if the directory cannot be used
     */
    public static StreamStore start(Broker broker, StoreSettings settings) {
        return start(broker, settings, new RealDisk(), System::currentTimeMillis);
    }

    static StreamStore start(Broker broker, StoreSettings settings, Disk disk, EpochClock wall) {
        StorePort port = broker.attachStore();
        FileChannel lock = null;
        StreamStore started = null;
        try {
            if (port.maxMessageBytes() < MIN_MAX_MESSAGE) {
                throw new IllegalArgumentException("streams need a max-message of 1 MiB or more");
            }
            lock = FileChannel.open(
                    Files.createDirectories(settings.data()).resolve("lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
            requireLock(lock);
            disk.sync(settings.data().resolve(".."));
            var thread = new StoreThread();
            StoreNode.Membership membership = settings.replicas().isEmpty()
                    ? null
                    : new StoreNode.Membership(
                            settings.cluster(), replica -> ReplicatedLog.start(settings.cluster(), port, replica));
            var node = new StoreNode(
                    settings.data(),
                    Storage.of(disk, Limits.of(port.memoryBytes()), new WallClock(wall, thread.loop)),
                    new Mesh(port, thread.loop),
                    new Random(new SecureRandom().nextLong()),
                    membership);
            started = new StreamStore(port, thread, node, disk, lock, settings.sharedMemory());
            var outcome = new CompletableFuture<@Nullable Exception>();
            node.start(outcome::complete);
            thread.start();
            Exception failure = outcome.join();
            if (failure != null) {
                throw failure;
            }
            if (membership != null) {
                started.stallWatch.start();
            }
            return started;
        } catch (Exception e) {
            CloseHelper.closeAll(e::addSuppressed, started, lock, () -> await(port.close(), "leave its broker"));
            throw new StoreException(
                    "Cannot keep streams in " + Text.quoted(settings.data().toString()) + ": " + describe(e), e);
        }
    }

    /** Completes once the store's thread has time, which a stuck disk may put off for ever. */
    public CompletionStage<StoreStatus> status() {
        return thread.ask(node::status);
    }

    /** Stores what it has taken, and closes its files. */
    @Override
    public void close() {
        if (isClosed.getAndSet(true)) {
            return;
        }
        stallWatch.close();
        var idle = new CompletableFuture<@Nullable Void>();
        thread.loop.execute(() -> {
            node.stopAnswering();
            completeWhenIdle(idle);
        });
        await(idle, "finish its work");
        CloseHelper.quietClose(node.log());
        await(
                thread.ask(() -> {
                    thread.stop();
                    node.close();
                    return true;
                }),
                "close its files");
        await(port.close(), "leave its broker");
        disk.endBackground();
        CloseHelper.quietClose(lock);
        IoUtil.delete(sharedMemory.toFile(), true);
    }

    /** The pause lets in the requests that the broker had handed over before. */
    private void completeWhenIdle(CompletableFuture<@Nullable Void> idle) {
        thread.loop.after(IDLE_POLL_NS, () -> {
            if (node.isIdle()) {
                idle.complete(null);
            } else {
                completeWhenIdle(idle);
            }
        });
    }

    private static void requireLock(FileChannel lock) throws IOException {
        try {
            if (lock.tryLock() == null) {
                throw new IOException("another broker is using it. Give each its own directory.");
            }
        } catch (OverlappingFileLockException e) {
            throw new IOException("another broker in this process is using it. Give each its own directory.", e);
        }
    }

    private static void await(CompletionStage<?> step, String what) {
        try {
            step.toCompletableFuture().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LOG.log(Level.WARNING, "The store did not " + what + " in time. What it has acknowledged is kept.");
        }
    }

    private static String describe(Exception failure) {
        return failure instanceof FileSystemException
                ? Text.printable(FileErrors.cause(failure)) + ". Choose a directory that this user may write to."
                : Text.printable(String.valueOf(failure.getMessage())).replaceFirst("[^.]$", "$0.");
    }
}

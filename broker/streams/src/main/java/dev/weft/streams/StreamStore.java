package dev.weft.streams;

import dev.weft.broker.Broker;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.internal.Client;
import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Text;
import dev.weft.streams.cluster.StoreClient;
import dev.weft.streams.service.Service;
import dev.weft.streams.storage.Disk;
import dev.weft.streams.storage.Store;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import reactor.core.publisher.Mono;

/** Keeps durable streams for a broker in this process, whose client it is. Close it before the broker. Safe from any thread. */
public final class StreamStore implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(StreamStore.class.getName());
    private static final int MIN_MAX_MESSAGE = 1024 * 1024;
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Client weft;
    private final Service service;
    private final Path sharedMemory;
    private final AtomicBoolean isClosed = new AtomicBoolean();

    private StreamStore(Client weft, Service service, Path sharedMemory) {
        this.weft = weft;
        this.service = service;
        this.sharedMemory = sharedMemory;
    }

    /**
     * Opens the streams, and repairs what a crash has left. Those with one replica are served by the time that this returns.
     *
     * @throws WeftException with the reason {@code STORAGE} if the directory cannot be used
     */
    public static StreamStore start(Broker broker, StoreSettings settings) {
        return start(broker, settings, Disk.REAL);
    }

    static StreamStore start(Broker broker, StoreSettings settings, Disk disk) {
        Client weft = (Client) Weft.connect(StoreClient.optionsFor(broker).withCloseTimeout(PATIENCE));
        StreamStore started = null;
        try {
            if (weft.maxMessageBytes() < MIN_MAX_MESSAGE) {
                throw new IllegalArgumentException("streams need a max-message of 1 MiB or more");
            }
            var store = new Store(settings.data(), settings.sharedMemory().resolve("archive"), disk);
            var service = new Service(broker, weft, store);
            started = new StreamStore(weft, service, settings.sharedMemory());
            service.start(settings.replicas().isEmpty() ? null : settings.cluster())
                    .block();
            return started;
        } catch (IOException | RuntimeException e) {
            CloseHelper.close(e::addSuppressed, started == null ? weft : started);
            throw new WeftException(
                    WeftException.Reason.STORAGE,
                    "Cannot keep streams in " + Text.quoted(settings.data().toString()) + ": " + describe(e),
                    e);
        }
    }

    /** Completes once the store's thread has time, which a stuck disk may put off for ever. */
    public CompletionStage<StoreStatus> status() {
        return service.status();
    }

    /** Stores what it has taken, and closes its files. */
    @Override
    public void close() {
        if (isClosed.getAndSet(true)) {
            return;
        }
        // The drain takes in the plain messages that are on their way, which then have to be stored too.
        await(
                service.stopAnswering()
                        .then(weft.drain())
                        .then(Mono.defer(service::stopAnswering))
                        .toFuture(),
                "finish its work");
        service.stopReplicating();
        await(service.close(), "close its files");
        try {
            weft.close();
        } catch (WeftException e) {
            LOG.log(Level.WARNING, "Some of the store's answers were not sent. " + e.getMessage());
        }
        IoUtil.delete(sharedMemory.toFile(), true);
    }

    private static void await(Future<?> step, String what) {
        try {
            step.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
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

package dev.weft.client.internal;

import dev.weft.client.Profile;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.internal.loop.PollingThread;
import dev.weft.client.internal.loop.Workers;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Polling;
import dev.weft.fabric.PollingLoop;
import dev.weft.protocol.tls.TlsDirectory;
import dev.weft.protocol.tls.TlsProvider;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Gives a {@link ClientAgent} its threads, and does the waiting at its start and end. */
public final class ClientThreads {
    /** A JVM that exits waits this long for a flush that makes no progress. */
    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(2);

    private final WeftOptions options;
    private final Fabrics fabrics;
    private final Workers workers = new Workers();
    private final ClientAgent agent;
    private final Thread poller = new PollingThread(this::poll);
    private final Thread exitHook = new Thread(this::flushAtExit, "weft-exit");
    private final CompletableFuture<Void> flushedAtClose = new CompletableFuture<>();
    private final AtomicBoolean closing = new AtomicBoolean();

    private ClientThreads(WeftOptions options, Fabrics fabrics) {
        this.options = options;
        this.fabrics = fabrics;
        agent = new ClientAgent(options, new SecureRandom().nextLong(), fabrics, System::nanoTime, workers);
    }

    public static Weft start(WeftOptions options) {
        Fabrics fabrics = null;
        ClientThreads threads;
        try {
            Path tls = options.tlsDir().orElse(null);
            fabrics = tls == null
                    ? Fabrics.installed()
                    : Fabrics.installed(TlsProvider.layer(TlsDirectory.ofClient(tls)));
            threads = new ClientThreads(options, fabrics);
        } catch (FabricException e) {
            CloseHelper.close(e::addSuppressed, fabrics);
            throw new WeftException(Reason.CANNOT_CONNECT, e.getMessage());
        }
        threads.connect();
        return Client.of(threads.agent, threads::close);
    }

    private void connect() {
        poller.setDaemon(true);
        poller.start();
        try {
            if (!options.waitsForBroker()) {
                await(agent.connected(), Timeouts.LONGEST); // the agent times each URL
            }
        } catch (WeftException e) {
            stop(e);
            throw e;
        }
        if (options.flushesAtExit()) {
            whileJvmRuns(() -> Runtime.getRuntime().addShutdownHook(exitHook));
        }
    }

    private void poll() {
        try {
            new PollingLoop(
                            fabrics,
                            agent.lock,
                            agent,
                            new Polling(options.profile() == Profile.LATENCY, options.core()))
                    .run();
        } catch (RuntimeException | Error e) {
            agent.change(() -> agent.end(
                    new WeftException(Reason.DISCONNECTED, "The client failed: " + e + ". Connect again.", e)));
        } finally {
            // The agent is done, so no thread touches the fabric again and its memory can be unmapped.
            agent.onPollingEnded();
            fabrics.close();
        }
    }

    private void close() {
        if (Thread.currentThread().equals(poller)) {
            workers.execute(this::close); // the flush needs this thread
            return;
        }
        if (!closing.compareAndSet(false, true)) {
            // The flush completes on a worker of its own, so this is safe from a callback too.
            flushedAtClose.join();
            return;
        }
        agent.change(agent::beginToClose);
        WeftException failure;
        try {
            failure = flush(options.closeTimeout());
        } finally {
            flushedAtClose.complete(null);
        }
        stop(new WeftException(
                Reason.CLOSED, "The client was closed before this was done. Wait for it before closing."));
        whileJvmRuns(() -> Runtime.getRuntime().removeShutdownHook(exitHook));
        if (failure != null) {
            throw failure;
        }
    }

    private void flushAtExit() {
        WeftException failure = flush(EXIT_PATIENCE);
        if (closing.get()) {
            return;
        }
        if (failure != null) {
            ExitNotice.print(String.valueOf(failure.getMessage()));
        }
        if (agent.read(agent.outbox::hasFeeds)) {
            ExitNotice.print(
                    "The process ends while a series of messages is being published, so its rest is not sent. Let that finish first.");
        }
    }

    /** Returns why the broker may lack a message, or null if it has them all. */
    private @Nullable WeftException flush(Duration patience) {
        // The first flush after a break fails at once, which is no reason to abandon what waits now.
        WeftException earlier = agent.read(agent.outbox.flushes::hasUntoldLoss) ? flushOnce(patience) : null;
        WeftException failure = flushOnce(patience);
        return failure == null ? earlier : failure;
    }

    private @Nullable WeftException flushOnce(Duration patience) {
        if (agent.read(agent.outbox::isConfirmed)) {
            return null;
        }
        CompletableFuture<?> flushed = Mono.<Void>create(sink -> agent.change(() -> agent.flushOrFail(sink)))
                .toFuture();
        try {
            long ticket = agent.read(agent.outbox::lastTicket);
            long progress = agent.read(() -> agent.outbox.progressUpTo(ticket));
            while (!await(flushed, patience)) {
                long before = progress;
                progress = agent.read(() -> agent.outbox.progressUpTo(ticket));
                if (progress == before) {
                    throw new WeftException(
                            Reason.HELD,
                            "Nothing could be sent or confirmed for " + patience.toMillis()
                                    + " ms. Look for a stuck subscriber or broker.");
                }
            }
            return null;
        } catch (WeftException e) {
            return new WeftException(
                    e.reason(),
                    "Published messages may not have reached every broker that wants them. " + e.getMessage());
        }
    }

    private void stop(WeftException cause) {
        agent.change(() -> agent.end(cause));
        boolean interrupted = Thread.interrupted();
        try {
            poller.join();
        } catch (InterruptedException e) {
            interrupted = true;
        }
        workers.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Whether it completed in time. */
    private static boolean await(CompletableFuture<?> future, Duration timeout) {
        try {
            future.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof WeftException cause
                    ? cause
                    : new WeftException(Reason.DISCONNECTED, e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new WeftException(Reason.CLOSED, "The thread was interrupted while it waited for the broker.", e);
        }
    }

    private static void whileJvmRuns(Runnable changeHooks) {
        try {
            changeHooks.run();
        } catch (IllegalStateException exiting) {
            // The JVM is exiting, and its hooks are fixed.
        }
    }
}

package dev.weft.broker;

import dev.weft.broker.internal.BrokerAgent;
import dev.weft.broker.internal.access.Grants;
import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.Report;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Internal;
import dev.weft.fabric.LogQueue;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Polling;
import dev.weft.fabric.PollingLoop;
import dev.weft.protocol.gateway.Gateway;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.tls.TlsDirectory;
import dev.weft.protocol.tls.TlsProvider;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A running broker: one thread that polls every fabric. Its methods are safe from any other thread. It logs to
 * {@link System.Logger} from a second thread, so a log that blocks holds up no message.
 */
public final class Broker implements AutoCloseable {
    private final Fabrics fabrics;
    private final BrokerAgent agent;
    private final ReentrantLock lock = new ReentrantLock();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final Thread thread = new Thread(this::run, "weft-broker");
    private final Polling polling;
    private final LogQueue log;

    private Broker(Fabrics fabrics, BrokerAgent agent, Polling polling, LogQueue log) {
        this.log = log;
        this.polling = polling;
        this.fabrics = fabrics;
        this.agent = agent;
    }

    /**
     * Starts a broker, which takes clients by the time that this returns. Their messages wait until its peers have answered.
     *
     * @throws dev.weft.fabric.FabricException if a URL or the TLS directory cannot be used
     * @throws IllegalArgumentException if the memory budget does not fit this JVM's heap, or a URL is of a network and the
     *     settings have neither {@code withTlsDir} nor {@code withInsecure}
     */
    public static Broker start(BrokerSettings settings) {
        return start(settings, LatencyListener.NONE, false, null);
    }

    /** Like {@link #start(BrokerSettings)}, with a listener for latencies and perhaps a gateway. One that gets a store is not ready before that has announced the streams. */
    @Internal
    public static Broker start(
            BrokerSettings settings, LatencyListener latencies, boolean getsStore, @Nullable Gateway gateway) {
        requireHeap(settings.memoryBudgetBytes());
        LogQueue log = Loggers.startQueue();
        try {
            Broker broker = Loggers.through(log, () -> launch(settings, latencies, getsStore, gateway, log));
            log.flush();
            return broker;
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    private static Broker launch(
            BrokerSettings settings,
            LatencyListener latencies,
            boolean getsStore,
            @Nullable Gateway gateway,
            LogQueue log) {
        Fabrics fabrics = fabricsFor(settings);
        try {
            if (gateway != null) {
                fabrics.add(gateway);
            }
            long incarnation = new SecureRandom().nextLong();
            var broker = new Broker(
                    fabrics,
                    new BrokerAgent(settings, incarnation, fabrics, System::nanoTime, latencies),
                    settings.tuning().polling(),
                    log);
            if (getsStore) {
                broker.agent.awaitCatalog();
            }
            if (gateway != null) {
                broker.agent.attach(gateway);
            }
            broker.thread.start();
            return broker;
        } catch (RuntimeException e) {
            CloseHelper.close(e::addSuppressed, fabrics);
            throw e;
        }
    }

    /** Where it listens, with the ports that were chosen. */
    public List<FabricUrl> urls() {
        return agent.urls();
    }

    /**
     * Completes once its peers have answered, or have had a few seconds to. It stays open while the mesh refuses this broker, which is
     * logged. What depends on it runs on the broker's thread, and must not block.
     */
    @Internal
    public CompletionStage<Void> ready() {
        return agent.ready();
    }

    /** Why it cannot serve although it runs, if so: the mesh refuses it, or clients cannot reach it. */
    @Internal
    public Optional<String> refusal() {
        return betweenCycles(() -> Optional.ofNullable(agent.refusal()));
    }

    /** Its clients, subscriptions, memory and peers at this moment. */
    public BrokerStatus status() {
        return betweenCycles(agent::status);
    }

    /**
     * Replaces the permissions, also for the clients that are connected. One that none names is disconnected, and a subscription that is no
     * longer allowed ends with {@code DENIED}. With an empty list, every client may do everything.
     *
     * @throws IllegalArgumentException if an identity is named twice, and then nothing changes
     */
    public void setPermissions(List<Permission> permissions) {
        Permission.requireDistinct(permissions);
        Grants grants = Loggers.through(log, () -> new Grants(permissions));
        betweenCycles(() -> {
            if (!agent.isDone()) {
                agent.setPermissions(grants);
                fabrics.poller().wake();
            }
            return this;
        });
    }

    /** Says more than {@link #status}, and stops the broker for as long as a look at each subscription takes. */
    @Internal
    public Report report() {
        return betweenCycles(agent::report);
    }

    /** Takes the worst of the consumers that its store has, and the number of all, for its own report and those of their members' brokers. */
    @Internal
    public void onConsumers(List<ConsumerReport> worst, int count) {
        betweenCycles(() -> {
            if (!agent.isDone()) {
                agent.onConsumers(worst, count);
            }
            return this;
        });
    }

    /** Gives a store of streams its place at the router. A broker has one at a time. */
    @Internal
    public StorePort attachStore() {
        return betweenCycles(() -> agent.attachStore(new SecureRandom().nextLong() | 1, fabrics.poller()::wake));
    }

    /**
     * For a store of streams that starts on demand. The supplier is asked at each request to a store that nobody serves, on the
     * broker's thread, which it must not block. While it says true, the client is told to ask again.
     */
    @Internal
    public void expectStore(BooleanSupplier isComing) {
        agent.expectStore(isComing);
    }

    /** On the broker's thread, again and again, the listener gets its incarnation while a peer that it has lost touch with may lack what it has confirmed, and otherwise zero. */
    @Internal
    public void onDebt(LongConsumer listener) {
        betweenCycles(() -> {
            agent.onDebt(listener);
            return this;
        });
    }

    /** The last broker in this one's place was {@linkplain #onDebt in debt} until so long ago. Its peers are told. */
    @Internal
    public void onPredecessor(long debtor, Duration age) {
        betweenCycles(() -> {
            if (!agent.isDone()) {
                agent.onPredecessor(debtor, age);
            }
            return this;
        });
    }

    @Internal
    public BrokerCounters counters() {
        return agent.counters();
    }

    /** Completes when the broker has stopped and released everything; exceptionally if its thread failed. */
    public CompletionStage<Void> stopped() {
        return stopped.minimalCompletionStage();
    }

    /** Moves its clients to other brokers, passes on what it holds, and waits until it has stopped: 29 s at most. */
    @Override
    public void close() {
        betweenCycles(() -> {
            if (!agent.isDone()) {
                agent.stop();
                fabrics.poller().wake();
            }
            return this;
        });
        if (!Thread.currentThread().equals(thread)) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        assert counters().internalErrors() == 0 : "The broker has met an internal error, which its log shows.";
    }

    /** The broker's thread waits meanwhile, so the step must not wait for the log either. */
    private <T> T betweenCycles(Supplier<T> step) {
        lock.lock();
        try {
            return Loggers.through(log, step);
        } finally {
            lock.unlock();
        }
    }

    private void run() {
        try (fabrics) {
            new PollingLoop(fabrics, lock, agent, polling).run();
        } catch (RuntimeException | Error e) {
            Loggers.of(Broker.class).log(System.Logger.Level.ERROR, "The broker failed.", e);
            agent.onStopped();
            log.close();
            stopped.completeExceptionally(e);
            return;
        }
        agent.onStopped();
        log.close();
        stopped.complete(null);
    }

    private static Fabrics fabricsFor(BrokerSettings settings) {
        Path tls = settings.tlsDir();
        if (tls != null) {
            return Fabrics.installed(TlsProvider.layer(TlsDirectory.ofBroker(tls)));
        }
        return settings.insecure() ? Fabrics.installed() : NoPlainText.fabricsFor(settings);
    }

    private static void requireHeap(long budgetBytes) {
        long heapBytes = Runtime.getRuntime().maxMemory();
        if (budgetBytes > heapBytes / 4 * 3) {
            throw new IllegalArgumentException(
                    "memory-budget is %d MiB, more than three quarters of this JVM's heap of %d MiB. Lower it, or start the JVM with -Xmx%dm."
                            .formatted(budgetBytes >> 20, heapBytes >> 20, (budgetBytes >> 20) * 2));
        }
    }
}

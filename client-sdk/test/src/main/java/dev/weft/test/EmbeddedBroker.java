package dev.weft.test;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.BrokerStatus;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Internal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real broker in this JVM, which only this host can reach. It serves by the time that it is returned, and once closed
 * leaves no thread or file. Any number can run at once, and know nothing of each other. Safe from any thread.
 *
 * <p>It keeps durable streams of one replica, in a temporary directory.
 */
public final class EmbeddedBroker implements AutoCloseable {
    private static final Duration CLIENT_CLOSE_TIMEOUT = Duration.ofSeconds(2);
    private static final int HEAP_PER_BUDGET_BYTE = 4;
    private static final int BUDGET_PER_MESSAGE_BYTE = 8;
    private static final long LEAST_BUDGET_BYTES = 16 << 20;

    /** A broker takes 48 MiB of shared memory while it starts, so a crowd of them would fill a small volume. */
    private static final Object STARTING = new Object();

    private final Deque<Weft> clients = new ArrayDeque<>();
    private final Place place;
    private final Scratch scratch = new Scratch();
    private final @Nullable Path data;
    private final BrokerSettings settings;
    private final String url;

    /** Not this object's own lock, so that clients can be made and closed during a restart. */
    private final Object lifecycle = new Object();

    private volatile Run run;
    private boolean closed;

    private record Run(Broker broker, LazyStore store) {
        void stop() {
            try (broker) {
                store.close();
            }
        }
    }

    private EmbeddedBroker(Place place, @Nullable Path data, UnaryOperator<BrokerSettings> change) {
        this.place = place;
        this.data = data;
        try {
            BrokerSettings wanted = allowingItsOwnPort(change.apply(fittingThisHeap()));
            run = launch(
                    wanted.withListen(Stream.concat(Stream.of(place.url()), wanted.listen().stream())
                            .toList()),
                    scratch,
                    data);
            settings = wanted.withListen(run.broker.urls());
        } catch (RuntimeException | Error e) {
            scratch.close();
            place.close();
            throw e;
        }
        url = settings.listen().get(0).toString();
    }

    /**
     * Starts a broker at a URL of its own: in shared memory if {@code /dev/shm} has 512 MiB free, or else at a free
     * loopback port.
     *
     * @throws FabricException if the JVM lacks the flag that Weft needs
     */
    public static EmbeddedBroker start() {
        return start(UnaryOperator.identity());
    }

    /** Like {@link #start()}, with other settings, such as {@code settings -> settings.withMaxMessage(1024)}. */
    public static EmbeddedBroker start(UnaryOperator<BrokerSettings> change) {
        return new EmbeddedBroker(Place.ofItsOwn(), null, change);
    }

    /**
     * Starts a broker at an {@code ipc://} URL or a loopback {@code tcp://} one. At the URL of one that was closed, it is
     * a restart to that one's clients.
     *
     * @throws FabricException if the URL is of another kind, or is taken
     */
    public static EmbeddedBroker startAt(String url) {
        return new EmbeddedBroker(Place.at(url), null, UnaryOperator.identity());
    }

    /**
     * Like {@link #startAt(String)}, with the streams in a directory that stays.
     *
     * @throws WeftException if the directory cannot be used
     */
    public static EmbeddedBroker startAt(String url, Path data) {
        return new EmbeddedBroker(Place.at(url), Objects.requireNonNull(data), UnaryOperator.identity());
    }

    /** Like {@link #startAt(String, Path)}, but empty if a broker already serves that URL. Without a directory, the streams do not stay. */
    @Internal
    public static Optional<EmbeddedBroker> startUnlessRunningAt(String url, @Nullable Path data) {
        Place place = Place.at(url);
        try {
            return Optional.of(new EmbeddedBroker(place, data, UnaryOperator.identity()));
        } catch (FabricException cannotListen) {
            try {
                Weft.connect(url).close();
                return Optional.empty();
            } catch (WeftException noBroker) {
                cannotListen.addSuppressed(noBroker);
                throw cannotListen;
            }
        }
    }

    /** Where clients connect, from this process or another. */
    public String url() {
        return url;
    }

    /** A new client, which is closed with the broker. For one that outlives it, use {@link Weft#connect(String)}. */
    public Weft connect() {
        return connect(WeftOptions.defaults().withCloseTimeout(CLIENT_CLOSE_TIMEOUT));
    }

    /** Like {@link #connect()}, with these options but for their URLs. */
    public synchronized Weft connect(WeftOptions options) {
        requireOpen();
        Weft client = Weft.connect(options.withUrls(url));
        clients.push(client);
        return client;
    }

    /** Its clients, subscriptions and memory at this moment. Once streams are used, their store is one of the clients. */
    public BrokerStatus status() {
        return run.broker.status();
    }

    /** Stops, and starts again with the same URL, settings and streams. Its clients stay open, and reconnect. */
    public void restart() {
        synchronized (lifecycle) {
            requireOpen();
            run.stop();
            run = launch(settings, scratch, data);
        }
    }

    /** Closes the clients that it gave out, and stops. What they could not send is logged, and fails nothing. */
    @Override
    public void close() {
        List<Weft> open;
        synchronized (this) {
            closed = true;
            open = List.copyOf(clients);
        }
        try {
            open.forEach(this::disconnect);
        } finally {
            synchronized (lifecycle) {
                try (place;
                        scratch) {
                    run.stop();
                }
            }
        }
    }

    void disconnect(Weft client) {
        synchronized (this) {
            clients.remove(client);
        }
        try {
            client.close();
        } catch (WeftException e) {
            System.getLogger(EmbeddedBroker.class.getName()).log(System.Logger.Level.WARNING, e.getMessage());
        }
    }

    private synchronized void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The broker at " + url + " is closed. Start another.");
        }
    }

    private static Run launch(BrokerSettings settings, Scratch scratch, @Nullable Path data) {
        Broker broker;
        synchronized (STARTING) {
            broker = Broker.start(settings);
        }
        try {
            return new Run(broker, LazyStore.of(broker, scratch, data));
        } catch (RuntimeException | Error e) {
            broker.close();
            throw e;
        }
    }

    /** The loopback port is this class's choice. Plain text at any address of the caller's is for the caller to allow. */
    private BrokerSettings allowingItsOwnPort(BrokerSettings wanted) {
        boolean onlyThatPort = place.url().scheme().equals("tcp")
                && wanted.listen().isEmpty()
                && wanted.peers().isEmpty();
        return onlyThatPort && wanted.tlsDir() == null ? wanted.withInsecure() : wanted;
    }

    /** Test JVMs often have a heap that the default budget would not fit. */
    private static BrokerSettings fittingThisHeap() {
        BrokerSettings defaults = BrokerSettings.named("embedded");
        long share = Runtime.getRuntime().maxMemory() / HEAP_PER_BUDGET_BYTE;
        long budget = Math.max(LEAST_BUDGET_BYTES, Math.min(share, defaults.memoryBudgetBytes()));
        return defaults.withMaxMessage((int) Math.min(defaults.maxMessageBytes(), budget / BUDGET_PER_MESSAGE_BYTE))
                .withMemoryBudget(budget);
    }
}

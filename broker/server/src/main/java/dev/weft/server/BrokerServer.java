package dev.weft.server;

import dev.weft.broker.LatencyListener;
import dev.weft.fabric.Text;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.agrona.concurrent.ShutdownSignalBarrier;
import org.jspecify.annotations.Nullable;

/** A running broker and its partitions, with Actuator beside them if that was asked for. */
public final class BrokerServer implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(BrokerServer.class.getName());

    private final Brokers brokers;
    private final Reloads reloads;
    private final @Nullable Actuator actuator;

    private BrokerServer(Brokers brokers, Reloads reloads, @Nullable Actuator actuator) {
        this.brokers = brokers;
        this.reloads = reloads;
        this.actuator = actuator;
    }

    /**
     * Serves until the process gets SIGTERM or SIGINT, and then closes the brokers.
     *
     * @param flags as for {@link ServerSettings#resolve}
     * @throws ServerException if a setting is bad, or a broker cannot start, or fails
     */
    public static void run(Map<String, String> flags, Map<String, String> environment) {
        var sources = new SettingSources(flags, environment, null);
        ServerSettings settings = ServerSettings.from(sources);
        // Unlike a shutdown hook, this lets the broker log while it closes and the process exit with status 0.
        var stop = new ShutdownSignalBarrier();
        long budgetBytes = settings.brokers().stream()
                .mapToLong(each -> each.broker().memoryBudgetBytes())
                .sum();
        try (var _ = HeapTrimmer.start(budgetBytes);
                BrokerServer server = start(settings)) {
            server.watch(sources);
            server.brokers.onAnyEnd(stop::signal);
            Thread.ofPlatform()
                    .daemon()
                    .name("weft-ready")
                    .start(() -> server.announce(settings.broker().name()));
            stop.await();
            server.brokers.requireNoFailure();
            LOG.log(Level.INFO, "Stopping");
        }
    }

    static BrokerServer start(ServerSettings settings) {
        var reloads = new Reloads();
        if (settings.http().isEmpty()) {
            return new BrokerServer(Brokers.start(settings.brokers(), _ -> LatencyListener.NONE), reloads, null);
        }
        var metrics = new PartitionMetrics();
        Brokers brokers = Brokers.start(settings.brokers(), metrics::of);
        try {
            return new BrokerServer(
                    brokers, reloads, Actuator.start(settings.http().get(), settings, brokers, metrics, reloads));
        } catch (RuntimeException e) {
            reloads.close();
            brokers.close();
            throw e;
        }
    }

    List<NamedBroker> brokers() {
        return brokers.all();
    }

    /** Has it follow the config file of these sources. */
    void watch(SettingSources sources) {
        reloads.watch(sources, brokers);
    }

    /** Where the main broker and HTTP are served, as bound. */
    List<String> urls() {
        List<String> urls = new ArrayList<>(urls(brokers.all().getFirst()));
        if (actuator != null) {
            urls.add(actuator.url());
        }
        return urls;
    }

    /** HTTP goes last, so that probes and scrapes are answered during the drain. */
    @Override
    public void close() {
        try (Actuator _ = actuator;
                reloads) {
            brokers.close();
        }
    }

    /** Waits for as long as the mesh refuses a broker, so a signal is awaited on another thread. */
    private void announce(String name) {
        brokers.ready().join();
        if (!brokers.isStopping()) {
            for (NamedBroker partition : brokers.all().stream().skip(1).toList()) {
                LOG.log(
                        Level.INFO,
                        "Partition " + partition.partition() + " serves on " + String.join(", ", urls(partition)));
            }
            LOG.log(Level.INFO, "Broker " + Text.quoted(name) + " is ready on " + String.join(", ", urls()));
        }
    }

    private static List<String> urls(NamedBroker named) {
        return Stream.concat(named.broker().urls().stream().map(Object::toString), named.natsUrls().stream())
                .toList();
    }
}

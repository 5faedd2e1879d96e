package dev.weft.server;

import dev.weft.broker.LatencyListener;
import dev.weft.fabric.Text;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.ShutdownSignalBarrier;
import org.jspecify.annotations.Nullable;

/** A running broker and its partitions, with Actuator beside them if that was asked for. */
public final class BrokerServer implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(BrokerServer.class.getName());

    private final Brokers brokers;
    private final @Nullable Actuator actuator;

    private BrokerServer(Brokers brokers, @Nullable Actuator actuator) {
        this.brokers = brokers;
        this.actuator = actuator;
    }

    /**
     * Serves until the process gets SIGTERM or SIGINT, and then closes the brokers.
     *
     * @throws ServerException if a broker cannot start, or fails
     */
    public static void run(ServerSettings settings) {
        // Unlike a shutdown hook, this lets the broker log while it closes and the process exit with status 0.
        var stop = new ShutdownSignalBarrier();
        long budgetBytes = settings.brokers().stream()
                .mapToLong(each -> each.broker().memoryBudgetBytes())
                .sum();
        try (var _ = HeapTrimmer.start(budgetBytes);
                BrokerServer server = start(settings)) {
            server.brokers.onAnyEnd(stop::signal);
            for (NamedBroker partition :
                    server.brokers.all().subList(1, settings.brokers().size())) {
                LOG.log(
                        Level.INFO,
                        "Partition " + partition.partition() + " serves on " + String.join(", ", urls(partition)));
            }
            String name = Text.quoted(settings.broker().name());
            LOG.log(Level.INFO, "Broker " + name + " is ready on " + String.join(", ", server.urls()));
            stop.await();
            server.brokers.requireNoFailure();
            LOG.log(Level.INFO, "Stopping");
        }
    }

    static BrokerServer start(ServerSettings settings) {
        if (settings.http().isEmpty()) {
            return new BrokerServer(Brokers.start(settings.brokers(), _ -> LatencyListener.NONE), null);
        }
        var metrics = new PartitionMetrics(settings.broker().tlsDir());
        Brokers brokers = Brokers.start(settings.brokers(), metrics::of);
        try {
            return new BrokerServer(brokers, Actuator.start(settings.http().get(), settings, brokers, metrics));
        } catch (RuntimeException e) {
            brokers.close();
            throw e;
        }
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
        try (Actuator _ = actuator) {
            brokers.close();
        }
    }

    private static List<String> urls(NamedBroker named) {
        return named.broker().urls().stream().map(Object::toString).toList();
    }
}

package dev.weft.server;

import dev.weft.broker.Broker;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.agrona.concurrent.ShutdownSignalBarrier;
import org.jspecify.annotations.Nullable;

/** A running broker, with Actuator beside it if that was asked for. */
public final class BrokerServer implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(BrokerServer.class.getName());
    private static final String NAME_CACHE_SECONDS = "2";

    private final Broker broker;
    private final @Nullable Actuator actuator;

    private BrokerServer(Broker broker, @Nullable Actuator actuator) {
        this.broker = broker;
        this.actuator = actuator;
    }

    /**
     * Serves until the process gets SIGTERM or SIGINT, and then closes the broker.
     *
     * @param flags settings by name, which win over the environment and the file; a list has commas between its items
     * @throws ServerException if the broker cannot start, or fails
     */
    public static void run(Map<String, String> flags, @Nullable Path configFile) {
        ServerSettings settings = ServerSettings.from(new SettingSources(flags, System.getenv(), configFile));
        shortenNameCache("networkaddress.cache.ttl", "sun.net.inetaddr.ttl");
        shortenNameCache("networkaddress.cache.negative.ttl", "sun.net.inetaddr.negative.ttl");
        // Unlike a shutdown hook, this lets the broker log while it closes and the process exit with status 0.
        var stop = new ShutdownSignalBarrier();
        try (BrokerServer server = start(settings)) {
            var _ = server.broker.stopped().whenComplete((_, _) -> stop.signal());
            String name = Text.quoted(settings.broker().name());
            LOG.log(Level.INFO, "Broker " + name + " is ready on " + String.join(", ", server.urls()));
            stop.await();
            server.requireNoFailure();
            LOG.log(Level.INFO, "Stopping");
        }
    }

    static BrokerServer start(ServerSettings settings) {
        var metrics = new BrokerMetrics();
        Broker broker;
        try {
            broker = settings.http().isPresent()
                    ? Broker.start(settings.broker(), metrics)
                    : Broker.start(settings.broker());
        } catch (FabricException | IllegalArgumentException e) {
            throw ServerException.failure(String.valueOf(e.getMessage()), e);
        }
        try {
            return new BrokerServer(
                    broker,
                    settings.http()
                            .map(address -> Actuator.start(address, broker, metrics))
                            .orElse(null));
        } catch (RuntimeException e) {
            broker.close();
            throw e;
        }
    }

    /** Everything that is served, as bound. */
    List<String> urls() {
        List<String> urls = new ArrayList<>();
        broker.urls().forEach(url -> urls.add(url.toString()));
        if (actuator != null) {
            urls.add(actuator.url());
        }
        return urls;
    }

    @Override
    public void close() {
        try (Actuator _ = actuator) {
            broker.close();
        }
    }

    /** The JVM keeps an answer for 30 s and a failure for 10 s, which would hide a peer that is new or has moved. */
    private static void shortenNameCache(String securityProperty, String usersProperty) {
        Security.setProperty(securityProperty, System.getProperty(usersProperty, NAME_CACHE_SECONDS));
    }

    private void requireNoFailure() {
        try {
            broker.stopped().toCompletableFuture().getNow(null);
        } catch (CompletionException e) {
            Throwable cause = LogLines.rootCause(e);
            StackTraceElement[] trace = cause.getStackTrace();
            throw ServerException.failure(
                    "The broker failed with " + cause + (trace.length > 0 ? " in " + trace[0] : "")
                            + ". Start it again, and report this.",
                    e);
        }
    }
}

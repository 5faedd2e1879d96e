package dev.weft.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.LatencyListener;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.Await;
import dev.weft.nats.auth.Login;
import dev.weft.nats.connection.Addresses;
import dev.weft.streams.StoreSettings;
import dev.weft.streams.StreamStore;
import io.nats.client.Connection;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.JetStreamOptions;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.StreamConfiguration;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.agrona.CloseHelper;

/** A real broker with a gateway on loopback. Its clients are closed with it. */
final class Site implements AutoCloseable {
    static final Duration LIMIT = Duration.ofSeconds(30);

    private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);

    UnaryOperator<BrokerSettings> change = UnaryOperator.identity();
    List<Login> logins = List.of();
    List<String> origins = List.of();
    Duration pingInterval = NatsSettings.DEFAULT_PING_INTERVAL;
    boolean hasWebSocket;
    Broker broker;
    StreamStore store;

    private final List<AutoCloseable> clients = new ArrayList<>();
    private NatsGateway gateway;

    Site start() {
        BrokerSettings settings = change.apply(BrokerSettings.named("test")
                .withInsecure()
                .withMaxMessage(4 << 20)
                .withMemoryBudget(128 << 20)
                .withListen(List.of(FabricUrl.parse("tcp://127.0.0.1:0"))));
        gateway = new NatsGateway(new NatsSettings(
                ANY_PORT,
                hasWebSocket ? ANY_PORT : null,
                null,
                origins,
                1 << 20,
                logins,
                settings.tlsDir(),
                pingInterval));
        broker = Broker.start(settings, LatencyListener.NONE, false, gateway);
        return this;
    }

    /** Starts it as a peer of another, and waits until the two have met. */
    Site join(Site other) {
        change = settings -> settings.withPeers(other.broker.urls());
        start();
        broker.ready()
                .toCompletableFuture()
                .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
                .join();
        Await.until(() -> assertThat(other.broker.status().peers()).hasSize(1));
        return this;
    }

    Site startStore(Path data) {
        store = StreamStore.start(broker, StoreSettings.of(data, data.resolve("memory")));
        return this;
    }

    /** Adds a stream of this name for the subjects under it. */
    JetStreamManagement addStream(String name, UnaryOperator<StreamConfiguration.Builder> settings)
            throws IOException, InterruptedException, JetStreamApiException {
        JetStreamManagement manager = nats().jetStreamManagement(
                        JetStreamOptions.builder().requestTimeout(LIMIT).build());
        manager.addStream(
                settings.apply(StreamConfiguration.builder().name(name).subjects(name + ".>"))
                        .build());
        return manager;
    }

    String address() {
        return gateway.bound().get(0).address();
    }

    String webSocketAddress() {
        return Addresses.hostAndPortOf(gateway.bound().get(1));
    }

    RawClient raw() {
        return own(new RawClient(address()));
    }

    /** One that has connected as stock clients do, with these further fields. */
    RawClient raw(String fields) {
        RawClient client = raw().connect(fields);
        assertThat(client.flush()).isEmpty();
        return client;
    }

    Connection nats() throws IOException, InterruptedException {
        return nats(UnaryOperator.identity());
    }

    Connection nats(UnaryOperator<Options.Builder> options) throws IOException, InterruptedException {
        return own(Nats.connect(
                options.apply(Options.builder().connectionTimeout(LIMIT).server("nats://" + address()))
                        .build()));
    }

    Weft sdk() {
        return own(Weft.connect(WeftOptions.defaults()
                .withUrls(broker.urls().get(0).toString())
                .withCloseTimeout(Duration.ofSeconds(2))));
    }

    <T extends AutoCloseable> T own(T client) {
        clients.add(client);
        return client;
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(clients);
        CloseHelper.close(store);
        if (broker != null) {
            broker.close();
        }
    }
}

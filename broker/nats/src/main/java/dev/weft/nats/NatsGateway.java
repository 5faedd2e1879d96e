package dev.weft.nats;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Poller;
import dev.weft.nats.auth.Login;
import dev.weft.nats.auth.Logins;
import dev.weft.nats.connection.Addresses;
import dev.weft.nats.connection.Shared;
import dev.weft.nats.jetstream.Directory;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.gateway.Gateway;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets one broker serve NATS clients. Its URLs are {@code nats://HOST:PORT}, with {@code ?websocket} behind that for WebSocket. */
public final class NatsGateway implements Gateway {
    private final NatsSettings settings;
    private final List<FabricUrl> bound = new CopyOnWriteArrayList<>();
    private @Nullable Shared shared;
    private volatile @Nullable NatsFabric fabric;

    public NatsGateway(NatsSettings settings) {
        this.settings = settings;
    }

    /** Where it listens, with the ports that were chosen. */
    public List<FabricUrl> bound() {
        return List.copyOf(bound);
    }

    /** The same as a NATS client takes them, like {@code tls://HOST:PORT} or {@code ws://HOST:PORT}. */
    public List<String> clientUrls() {
        List<String> schemes = settings.tlsDir() == null ? List.of("nats", "ws") : List.of("tls", "wss");
        return bound.stream()
                .map(url -> schemes.get(Addresses.isWebSocket(url) ? 1 : 0) + "://" + Addresses.hostAndPortOf(url))
                .toList();
    }

    /** How many are connected to a running gateway. From any thread. */
    public int clientCount() {
        return Objects.requireNonNull(shared).clients.size();
    }

    /** Replaces the users of a running gateway that has some, and closes the clients whose login is gone. From any thread. */
    public void setLogins(List<Login> logins) {
        Objects.requireNonNull(fabric).setLogins(logins);
    }

    @Override
    public Capabilities capabilities() {
        return Shared.CAPABILITIES;
    }

    @Override
    public List<FabricUrl> urls() {
        return Stream.concat(
                        Stream.ofNullable(settings.address()).map(address -> Addresses.urlOf(address, false)),
                        Stream.ofNullable(settings.webSocketAddress()).map(address -> Addresses.urlOf(address, true)))
                .toList();
    }

    @Override
    public void onAttached(String brokerName, int maxClients, int maxMessageBytes, MemoryPool memory) {
        shared = new Shared(
                brokerName,
                maxClients,
                Math.min(settings.maxPayload(), maxMessageBytes),
                maxMessageBytes,
                settings.tlsDir() != null,
                new Logins(settings.logins()),
                settings.pingInterval().toNanos(),
                memory);
    }

    @Override
    public Fabric open(Poller poller, FabricCounters counters) {
        var opened = new NatsFabric(settings, Objects.requireNonNull(shared), poller, counters, url -> {
            bound.add(url);
            Objects.requireNonNull(shared).addresses.setOwn(advertised());
        });
        fabric = opened;
        return opened;
    }

    @Override
    public List<FabricUrl> advertised() {
        InetSocketAddress advertise = settings.advertise();
        return bound.stream()
                .filter(url -> advertise == null || !Addresses.isWebSocket(url))
                .map(url -> advertise == null ? url : Addresses.urlOf(advertise, false))
                .toList();
    }

    @Override
    public void onSiblings(List<FabricUrl> urls) {
        Objects.requireNonNull(shared).addresses.setSiblings(urls);
        announce();
    }

    @Override
    public void onSystemInterest(String pattern, boolean hasBegun) {
        Directory jetStream = Objects.requireNonNull(shared).jetStream;
        boolean hadStore = jetStream.hasStore();
        jetStream.onSystemInterest(pattern, hasBegun);
        if (!hadStore && jetStream.hasStore()) {
            announce();
        }
    }

    private void announce() {
        if (fabric != null) {
            fabric.announce();
        }
    }
}

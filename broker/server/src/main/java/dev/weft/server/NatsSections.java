package dev.weft.server;

import dev.weft.broker.BrokerSettings;
import dev.weft.nats.NatsSettings;
import dev.weft.nats.auth.Login;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads how brokers serve NATS clients. It loads none of the gateway's classes unless one of its settings is given. */
final class NatsSections {
    private NatsSections() {}

    static Optional<NatsSettings> ofMain(SettingSources sources, BrokerSettings main) {
        Optional<InetSocketAddress> tcp = sources.optional(Setting.NATS, Values::hostAndPort);
        Optional<InetSocketAddress> webSocket = sources.optional(Setting.NATS_WEBSOCKET, Values::hostAndPort);
        Optional<InetSocketAddress> advertise = sources.optional(Setting.NATS_ADVERTISE, NatsSections::reachable);
        List<String> origins = sources.list(Setting.NATS_ORIGIN, NatsSections::origin);
        int maxPayload = sources.value(Setting.NATS_MAX_PAYLOAD, Values::messageSize);
        List<Login> logins = logins(sources.file().branch(Setting.NATS_USERS));
        if (tcp.isEmpty() && webSocket.isEmpty()) {
            return Optional.empty();
        }
        if (main.tlsDir() == null && !main.insecure()) {
            throw ServerSettings.unprotected((tcp.isPresent() ? Setting.NATS : Setting.NATS_WEBSOCKET).flag());
        }
        try {
            return Optional.of(new NatsSettings(
                    tcp.orElse(null),
                    webSocket.orElse(null),
                    advertise.orElse(null),
                    origins,
                    maxPayload,
                    logins,
                    main.tlsDir(),
                    NatsSettings.DEFAULT_PING_INTERVAL));
        } catch (IllegalArgumentException e) {
            throw ServerException.badSetting(String.valueOf(e.getMessage()));
        }
    }

    /** A partition listens on the main broker's hosts. Throws an {@link IllegalArgumentException} if its settings do not go together. */
    static Optional<NatsSettings> ofPartition(Section section, Optional<NatsSettings> ofMain) {
        Optional<Integer> tcp = section.optional(Setting.PARTITION_NATS_PORT, Values::port);
        Optional<Integer> webSocket = section.optional(Setting.PARTITION_NATS_WEBSOCKET_PORT, Values::port);
        List<String> origins = section.list(Setting.PARTITION_NATS_ORIGIN, NatsSections::origin);
        List<Login> logins = logins(section.branch(Setting.PARTITION_NATS_USERS));
        if (tcp.isEmpty() && webSocket.isEmpty()) {
            return Optional.empty();
        }
        if (logins.isEmpty() && section.branch(Setting.PARTITION_PERMISSIONS).isEmpty()) {
            throw new IllegalArgumentException(
                    "It has a NATS port, but would let no NATS client in. Give it nats-users or permissions.");
        }
        NatsSettings main = ofMain.orElseThrow(
                () -> new IllegalArgumentException(
                        "It has a NATS port, but the main broker has no NATS address to use it with. Add --nats or --nats-websocket, or remove the port."));
        return Optional.of(new NatsSettings(
                onPort(main.address() == null ? main.webSocketAddress() : main.address(), tcp),
                onPort(main.webSocketAddress() == null ? main.address() : main.webSocketAddress(), webSocket),
                onPort(main.advertise(), tcp),
                origins,
                main.maxPayload(),
                logins,
                main.tlsDir(),
                main.pingInterval()));
    }

    private static @Nullable InetSocketAddress onPort(@Nullable InetSocketAddress address, Optional<Integer> port) {
        return address == null || port.isEmpty()
                ? null
                : InetSocketAddress.createUnresolved(address.getHostString(), port.get());
    }

    private static List<Login> logins(Optional<Branch> users) {
        return users.isPresent() ? UserSections.read(users.get()) : List.of();
    }

    private static String origin(String text) {
        return NatsSettings.requireOrigin(text);
    }

    private static InetSocketAddress reachable(String text) {
        InetSocketAddress address = Values.hostAndPort(text);
        if (address.getPort() == 0 || address.getHostString().matches("[0.:]+")) {
            throw new IllegalArgumentException(
                    "Write a host and port that clients can connect to, like broker.example:4222.");
        }
        return address;
    }
}

package dev.weft.benchmarks.peers;

import dev.weft.cli.bench.Case;
import dev.weft.cli.bench.Load;
import dev.weft.cli.bench.Rig;
import dev.weft.cli.bench.Side;
import dev.weft.cli.hosts.TwoHosts.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The rows that are not Weft's, and how their servers are set up. */
public enum Peer implements Case {
    NATS("NATS", false),
    REDIS("Redis", false),
    RSOCKET("RSocket, no broker", false),
    AERON_IPC("Bare Aeron IPC", false),
    NATS_ROUTED("NATS, routed", true),
    NATS_ROUTED_TLS("NATS, routed, TLS", true),
    REDIS_REMOTE("Redis", true),
    RSOCKET_REMOTE("RSocket, no broker", true),
    AERON_UDP("Bare Aeron UDP", true);

    private static final String LOOPBACK = "127.0.0.1";

    /**
     * Raised limits, so that the server neither refuses a size nor cuts off a subscriber that falls behind, and no pings,
     * which a stopped process would miss.
     */
    private static final String NATS_SETTINGS = """
            listen: 127.0.0.1:4222
            max_payload: 64MB
            max_pending: 2GB
            write_deadline: "30s"
            ping_interval: "24h"
            """;

    /** No persistence, and room for a subscriber that falls behind, which by default is cut off at 32 MB. */
    private static final String REDIS_SETTINGS = """

            protected-mode no
            save ""
            appendonly no
            client-output-buffer-limit pubsub 2gb 0 0
            """;

    private final String title;
    private final boolean onTwoHosts;

    Peer(String title, boolean onTwoHosts) {
        this.title = title;
        this.onTwoHosts = onTwoHosts;
    }

    @Override
    public String title() {
        return title;
    }

    @Override
    public boolean onTwoHosts() {
        return onTwoHosts;
    }

    @Override
    public boolean takes(Load load) {
        return !load.measure().isService() || this == NATS || this == NATS_ROUTED || this == NATS_ROUTED_TLS;
    }

    @Override
    public boolean hasSparseTarget() {
        return this == NATS || this == NATS_ROUTED;
    }

    /** The server program that it needs, which is also the name of its Debian package. */
    public Optional<String> program() {
        return switch (this) {
            case NATS, NATS_ROUTED, NATS_ROUTED_TLS -> Optional.of("nats-server");
            case REDIS, REDIS_REMOTE -> Optional.of("redis-server");
            default -> Optional.empty();
        };
    }

    @Override
    public List<Side> deploy(Rig rig) throws IOException, InterruptedException {
        Host far = onTwoHosts ? Host.B : Host.A;
        String farAddress = onTwoHosts ? far.address() : LOOPBACK;
        rig.hosts().assignAddresses();
        return switch (this) {
            case NATS -> {
                startNats(rig, Host.A, "");
                rig.servers().awaitLog("Server is ready");
                yield both(rig, far, NatsBus.class, "nats://127.0.0.1:4222");
            }
            case NATS_ROUTED, NATS_ROUTED_TLS -> {
                String tls = this == NATS_ROUTED ? "" : natsTls(rig.servers().certificates());
                String cluster = "cluster { name: bench, listen: \"%s:6222\", routes: [%s] %s}\n";
                startNats(rig, Host.A, cluster.formatted(Host.A.address(), "", tls));
                rig.servers().awaitLog("Server is ready");
                startNats(rig, Host.B, cluster.formatted(farAddress, "\"nats://" + Host.A.address() + ":6222\"", tls));
                rig.servers().awaitLog("Server is ready");
                yield both(rig, far, NatsBus.class, "nats://127.0.0.1:4222");
            }
            case REDIS, REDIS_REMOTE -> {
                Path settings =
                        Files.writeString(rig.servers().file("redis.conf"), REDIS_SETTINGS + "bind " + farAddress);
                rig.servers().start("redis", rig.launcher(far), List.of("redis-server", settings.toString()));
                rig.servers().awaitLog("Ready to accept connections");
                yield both(rig, far, RedisBus.class, "redis://" + farAddress);
            }
            case RSOCKET, RSOCKET_REMOTE -> both(rig, far, RSocketBus.class, farAddress);
            case AERON_IPC -> {
                String channel = "aeron:ipc?mtu=65504";
                yield List.of(aeron(rig, Host.A, false, channel, channel), aeron(rig, Host.A, true, channel, channel));
            }
            case AERON_UDP ->
                List.of(
                        aeron(rig, Host.A, true, udp(rig, Host.A), udp(rig, Host.B)),
                        aeron(rig, Host.B, true, udp(rig, Host.B), udp(rig, Host.A)));
        };
    }

    private static List<Side> both(Rig rig, Host far, Class<?> bus, String setting) {
        return List.of(
                new Side(rig.launcher(Host.A), bus, List.of(setting)),
                new Side(rig.launcher(far), bus, List.of(setting)));
    }

    /** On the route alone, as Weft's is. The certificate names no host, so the dialling server cannot check it. */
    private static String natsTls(Path directory) {
        return """

                tls { cert_file: "%1$s/broker.crt", key_file: "%1$s/broker.key", ca_file: "%1$s/ca.crt", insecure: true }
                """.formatted(directory);
    }

    private static void startNats(Rig rig, Host host, String cluster) throws IOException {
        Path settings = Files.writeString(rig.servers().file(host + ".conf"), NATS_SETTINGS + cluster);
        rig.servers().start(host.name(), rig.launcher(host), List.of("nats-server", "--config", settings.toString()));
    }

    private static Side aeron(Rig rig, Host host, boolean ownDriver, String inbound, String outbound) {
        String directory = rig.servers().file("aeron-" + host).toString();
        return new Side(
                rig.launcher(host), AeronBus.class, List.of(directory, Boolean.toString(ownDriver), inbound, outbound));
    }

    /** With the largest frame that needs no IP fragments: a multiple of 32 bytes, after the IP and UDP headers. */
    private static String udp(Rig rig, Host to) {
        return "aeron:udp?endpoint=" + to.address() + ":20121|mtu=" + (rig.mtu() - 28) / 32 * 32;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

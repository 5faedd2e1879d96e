package dev.weft.benchmarks.peers;

import dev.weft.harness.bench.Case;
import dev.weft.harness.bench.Jvm;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Measure;
import dev.weft.harness.bench.Rig;
import dev.weft.harness.bench.Side;
import dev.weft.harness.process.TwoHosts.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The rows that are not Weft's, and how their servers are set up. */
public enum Peer implements Case {
    NATS("NATS", false),
    NATS_GO("NATS, Go client", false),
    CHRONICLE("Chronicle Queue, no broker", false),
    REDIS("Redis", false),
    RSOCKET("RSocket, no broker", false),
    AERON_IPC("Bare Aeron IPC", false),
    NATS_ROUTED("NATS, routed", true),
    NATS_ROUTED_GO("NATS, routed, Go client", true),
    NATS_ROUTED_TLS("NATS, routed, TLS", true),
    NATS_ROUTED_TLS_GO("NATS, routed, TLS, Go client", true),
    REDIS_REMOTE("Redis", true),
    RSOCKET_REMOTE("RSocket, no broker", true),
    AERON_UDP("Bare Aeron UDP", true);

    static final String NATS_ADDRESS = "127.0.0.1:4222";

    private static final String LOOPBACK = "127.0.0.1";

    /**
     * Raised limits, so that the server neither refuses a size nor cuts off a subscriber that falls behind, and no pings,
     * which a stopped process would miss.
     */
    private static final String NATS_SETTINGS = """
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
        Measure measure = load.measure();
        boolean basic = measure == Measure.PING_PONG || measure == Measure.ONE_WAY;
        if (this == CHRONICLE) {
            return (basic && load.isSmall()) || measure == Measure.EVENTS;
        }
        return measure.isService() ? isNats() : basic || !usesGo();
    }

    @Override
    public boolean hasSparseTarget() {
        return this == NATS || this == NATS_ROUTED;
    }

    public boolean isNats() {
        return name().startsWith("NATS");
    }

    public boolean usesGo() {
        return name().endsWith("_GO");
    }

    /** The rows that have its servers, with each client. */
    public List<Peer> withEachClient() {
        return isNats() && !usesGo() ? List.of(this, valueOf(name() + "_GO")) : List.of(this);
    }

    @Override
    public List<Side> deploy(Rig rig) throws IOException, InterruptedException {
        Host far = onTwoHosts ? Host.B : Host.A;
        String farAddress = onTwoHosts ? far.address() : LOOPBACK;
        rig.hosts().assignAddresses();
        return switch (this) {
            case NATS, NATS_GO -> {
                startNats(rig, Host.A, "");
                rig.servers().awaitLog("Server is ready");
                yield natsClients(rig, far);
            }
            case NATS_ROUTED, NATS_ROUTED_GO, NATS_ROUTED_TLS, NATS_ROUTED_TLS_GO -> {
                String tls = this == NATS_ROUTED || this == NATS_ROUTED_GO
                        ? ""
                        : natsTls(rig.servers().certificates());
                String cluster = "cluster { name: bench, listen: \"%s:6222\", routes: [%s] %s}\n";
                startNats(rig, Host.A, cluster.formatted(Host.A.address(), "", tls));
                rig.servers().awaitLog("Server is ready");
                startNats(rig, Host.B, cluster.formatted(farAddress, "\"nats://" + Host.A.address() + ":6222\"", tls));
                rig.servers().awaitLog("Server is ready");
                yield natsClients(rig, far);
            }
            case REDIS, REDIS_REMOTE -> {
                Path settings =
                        Files.writeString(rig.servers().file("redis.conf"), REDIS_SETTINGS + "bind " + farAddress);
                rig.servers().start("redis", rig.launcher(far), List.of("redis-server", settings.toString()));
                rig.servers().awaitLog("Ready to accept connections");
                yield both(rig, far, Jvm.client(RedisBus.class, List.of()), "redis://" + farAddress);
            }
            case RSOCKET, RSOCKET_REMOTE -> both(rig, far, Jvm.client(RSocketBus.class, List.of()), farAddress);
            case CHRONICLE ->
                both(
                        rig,
                        far,
                        ChronicleBus.program(),
                        rig.servers().file("queues").toString());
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

    List<Side> natsClients(Rig rig, Host far) {
        List<String> program = usesGo() ? List.of(GoClient.PROGRAM) : Jvm.client(NatsBus.class, List.of());
        return both(rig, far, program, "nats://" + NATS_ADDRESS);
    }

    private static List<Side> both(Rig rig, Host far, List<String> program, String setting) {
        return List.of(
                new Side(rig.launcher(Host.A), program, List.of(setting)),
                new Side(rig.launcher(far), program, List.of(setting)));
    }

    /** On the route alone, as Weft's is. The certificate names no host, so the dialling server cannot check it. */
    private static String natsTls(Path directory) {
        return """

                tls { cert_file: "%1$s/broker.crt", key_file: "%1$s/broker.key", ca_file: "%1$s/ca.crt", insecure: true }
                """.formatted(directory);
    }

    private static void startNats(Rig rig, Host host, String cluster) throws IOException {
        Path settings = Files.writeString(
                rig.servers().file(host + ".conf"), "listen: " + NATS_ADDRESS + "\n" + NATS_SETTINGS + cluster);
        rig.servers()
                .start(
                        host.name(),
                        rig.launcher(host),
                        List.of(NatsServer.newest().program(), "--config", settings.toString()));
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

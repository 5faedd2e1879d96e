package dev.weft.benchmarks;

import dev.weft.cli.bench.BenchException;
import dev.weft.cli.bench.Servers;
import dev.weft.cli.bench.Side;
import dev.weft.cli.bench.WeftBus;
import dev.weft.cli.bench.WorkerPair;
import dev.weft.cli.hosts.TwoHosts;
import dev.weft.cli.hosts.TwoHosts.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The hosts and processes of one case. Each case has hosts of its own, so ports are free and brokers stay apart. */
final class Rig implements AutoCloseable {
    private static final int MTU = 1500;
    private static final String ADDRESS_A = "192.0.2.1";
    private static final String ADDRESS_B = "192.0.2.2";
    private static final String NATS_URL = "nats://127.0.0.1:4222";

    /** Raised limits, so that the server neither refuses a size nor cuts off a subscriber that falls behind. */
    private static final String NATS_SETTINGS = """
            listen: 127.0.0.1:4222
            max_payload: 64MB
            max_pending: 1GB
            write_deadline: "30s"
            """;

    private final Case which;
    private final TwoHosts hosts;
    private final Servers servers;
    private List<Side> sides = List.of();
    private @Nullable WorkerPair pair;

    Rig(Case which) throws IOException, TwoHosts.UnavailableException {
        this.which = which;
        this.hosts = TwoHosts.create(MTU);
        this.servers = new Servers();
    }

    Case which() {
        return which;
    }

    Servers servers() {
        return servers;
    }

    Side near() {
        return sides.getFirst();
    }

    void startServers() throws IOException, InterruptedException {
        switch (which) {
            case WEFT_IPC -> sides = List.of(broker(Host.A));
            case WEFT_OMX -> {
                String[] options = {"--insecure", "--interface", TwoHosts.INTERFACE};
                sides = List.of(broker(Host.A, options), broker(Host.B, options));
            }
            case WEFT_TCP -> {
                assignAddresses();
                String url = "tcp://" + ADDRESS_A + ":7400";
                sides = List.of(
                        broker(Host.A, "--insecure", "--listen", url), broker(Host.B, "--insecure", "--peer", url));
            }
            case NATS_LOCAL -> sides = List.of(nats(Host.A, ""));
            case NATS_ROUTED -> {
                assignAddresses();
                String cluster = "cluster { name: bench, listen: \"%s:6222\", routes: [%s] }\n";
                sides = List.of(
                        nats(Host.A, cluster.formatted(ADDRESS_A, "")),
                        nats(Host.B, cluster.formatted(ADDRESS_B, "\"nats://" + ADDRESS_A + ":6222\"")));
            }
        }
        servers.awaitLog(which == Case.NATS_ROUTED ? "Route connection created" : " ready");
    }

    /** The two client processes, which are started at the first call and stay for all rounds. */
    WorkerPair pair(int size) {
        if (pair == null) {
            pair = new WorkerPair(sides.getFirst(), sides.getLast(), size);
        }
        return pair;
    }

    /** The CPU time that the servers and the pair have used so far. */
    long cpuNs() {
        return cpuNs(
                Stream.concat(servers.processes().stream(), pair == null ? Stream.of() : pair.processes().stream()));
    }

    /** The CPU time of the server on the near host. */
    long nearServerCpuNs() {
        return cpuNs(servers.processes().stream().limit(1));
    }

    @Override
    public void close() {
        if (pair != null) {
            pair.close();
        }
        servers.close();
        hosts.close();
    }

    private static long cpuNs(Stream<ProcessHandle> processes) {
        return processes
                .mapToLong(process -> process.info()
                        .totalCpuDuration()
                        .orElseThrow(() -> new BenchException("Process " + process.pid() + " has ended."))
                        .toNanos())
                .sum();
    }

    private Side broker(Host host, String... options) throws IOException {
        return new Side(launcher(host), WeftBus.class, servers.startBroker(host.name(), launcher(host), options));
    }

    private Side nats(Host host, String cluster) throws IOException {
        Path settings = Files.writeString(servers.file(host + ".conf"), NATS_SETTINGS + cluster);
        servers.start(host.name(), launcher(host), List.of("nats-server", "--config", settings.toString()));
        return new Side(launcher(host), NatsBus.class, NATS_URL);
    }

    private void assignAddresses() throws IOException, InterruptedException {
        for (Host host : Host.values()) {
            String address = (host == Host.A ? ADDRESS_A : ADDRESS_B) + "/24";
            List<String> command = hosts.on(host, List.of("ip", "address", "add", address, "dev", TwoHosts.INTERFACE));
            if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
                throw new BenchException("Cannot give host " + host + " an address. See the message above.");
            }
        }
    }

    private List<String> launcher(Host host) {
        return hosts.on(host, List.of());
    }
}

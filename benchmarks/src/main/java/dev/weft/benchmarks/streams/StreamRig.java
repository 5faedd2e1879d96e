package dev.weft.benchmarks.streams;

import dev.weft.benchmarks.peers.NatsServer;
import dev.weft.benchmarks.streams.StreamWorker.Task;
import dev.weft.harness.bench.Jvm;
import dev.weft.harness.bench.Servers;
import dev.weft.harness.process.Command;
import dev.weft.harness.process.HarnessException;
import dev.weft.harness.process.ProcessGroup;
import dev.weft.harness.process.WorkerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One system's servers and its {@link StreamWorker}, with their data in a directory of the caller's. */
final class StreamRig implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofHours(1);
    private static final int REPLICAS = 3;
    private static final int REPLICATION_PORT = 7500;

    private final Keeper keeper;
    private final Path data;
    private ProcessGroup group = new ProcessGroup("bench");
    private Servers servers = new Servers(group);
    private @Nullable WorkerProcess worker;

    StreamRig(Keeper keeper, Path data) {
        this.keeper = keeper;
        this.data = data;
    }

    /** Returns how long the servers took to be ready, in ns. */
    double start() throws IOException, InterruptedException {
        long startNs = System.nanoTime();
        List<String> arguments = switch (keeper) {
            case JETSTREAM -> List.of(startNats());
            case REPLICATED -> List.of(startReplicas(), "true", "" + REPLICAS);
            case NO_SYNC, SYNCED ->
                List.of(servers.startBroker("broker", List.of(), "data=" + data), "" + (keeper == Keeper.SYNCED), "1");
        };
        servers.awaitBrokers();
        long tookNs = System.nanoTime() - startNs;
        worker = group.startWorker(
                "The benchmark's client",
                Command.of(List.of(), Jvm.client(StreamWorker.class, arguments)),
                System.err::println);
        return (double) tookNs;
    }

    /** Kills the servers, so that they have to recover, and starts them again. */
    double restart() throws IOException, InterruptedException {
        group.kill();
        group = new ProcessGroup("bench");
        servers = new Servers(group);
        return start();
    }

    /** Returns the nanoseconds that each message took. */
    double run(Task task, int count) {
        try {
            return Double.parseDouble(
                    Objects.requireNonNull(worker).order(task + " " + count).await(PATIENCE));
        } catch (HarnessException e) {
            servers.complaints().forEach(System.err::println);
            throw e;
        }
    }

    ProcessHandle server() {
        return servers.processes().getFirst();
    }

    @Override
    public void close() {
        group.close();
    }

    private String startNats() throws IOException {
        String port = "" + freePort();
        servers.start(
                "nats",
                List.of(),
                List.of(
                        NatsServer.newest().program(),
                        "--jetstream",
                        "--store_dir",
                        data.toString(),
                        "--addr",
                        "127.0.0.1",
                        "--port",
                        port));
        return "nats://127.0.0.1:" + port;
    }

    /** Each has a loopback address of its own. */
    private String startReplicas() throws IOException {
        int port = freePort();
        String subnet = "127." + port / 256 + "." + port % 256 + ".";
        String replicas = IntStream.rangeClosed(1, REPLICAS)
                .mapToObj(i -> "s" + i + "=" + subnet + i + ":" + REPLICATION_PORT)
                .collect(Collectors.joining(","));
        String url = "";
        for (int i = 1; i <= REPLICAS; i++) {
            url = servers.startBroker(
                    "s" + i,
                    List.of(),
                    "data=" + data.resolve("s" + i),
                    "replica=" + replicas,
                    "insecure=true",
                    "listen=" + subnet + i + ":" + port,
                    "peer=" + subnet + "1:" + port);
        }
        return url;
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}

package dev.weft.benchmarks.streams;

import dev.weft.benchmarks.peers.NatsServer;
import dev.weft.benchmarks.streams.StreamWorker.Task;
import dev.weft.cli.bench.BenchException;
import dev.weft.cli.bench.Jvm;
import dev.weft.cli.bench.Servers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One system's servers and its {@link StreamWorker}, with their data in a directory of the caller's. */
final class StreamRig implements AutoCloseable {
    private static final int REPLICAS = 3;
    private static final int REPLICATION_PORT = 7500;

    private final Keeper keeper;
    private final Path data;
    private Servers servers = new Servers();
    private @Nullable Process worker;

    StreamRig(Keeper keeper, Path data) throws IOException {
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
                List.of(
                        servers.startBroker("broker", List.of(), "--data", data.toString()),
                        "" + (keeper == Keeper.SYNCED),
                        "1");
        };
        servers.awaitBrokers();
        long tookNs = System.nanoTime() - startNs;
        worker = new ProcessBuilder(Jvm.client(StreamWorker.class, arguments))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        return (double) tookNs;
    }

    /** Kills the servers, so that they have to recover, and starts them again. */
    double restart() throws IOException, InterruptedException {
        servers.processes().forEach(ProcessHandle::destroyForcibly);
        close();
        servers = new Servers();
        return start();
    }

    /** Returns the nanoseconds that each message took. */
    double run(Task task, int count) throws IOException {
        Process client = Objects.requireNonNull(worker);
        client.getOutputStream().write((task + " " + count + "\n").getBytes(StandardCharsets.UTF_8));
        client.getOutputStream().flush();
        String answer = client.inputReader(StandardCharsets.UTF_8).readLine();
        if (answer == null) {
            throw new BenchException("The benchmark's client failed; see above. The servers logged:\n" + servers.log());
        }
        return Double.parseDouble(answer);
    }

    ProcessHandle server() {
        return servers.processes().getFirst();
    }

    @Override
    public void close() {
        if (worker != null) {
            worker.destroyForcibly().onExit().join();
        }
        servers.close();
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
                    "--data",
                    data.resolve("s" + i).toString(),
                    "--replica",
                    replicas,
                    "--insecure",
                    "--listen",
                    subnet + i + ":" + port,
                    "--peer",
                    subnet + "1:" + port);
        }
        return url;
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}

package dev.weft.benchmarks.streams;

import dev.weft.benchmarks.peers.KafkaServer;
import dev.weft.benchmarks.peers.NatsServer;
import dev.weft.benchmarks.streams.StreamWorker.Order;
import dev.weft.harness.bench.CpuTime;
import dev.weft.harness.bench.Jvm;
import dev.weft.harness.bench.Servers;
import dev.weft.harness.process.Command;
import dev.weft.harness.process.HarnessException;
import dev.weft.harness.process.ProcessGroup;
import dev.weft.harness.process.Program;
import dev.weft.harness.process.WorkerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One system's servers and its {@link StreamWorker}. They start when they are first used, and anew after a failure. */
final class StreamRig implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(30);
    private static final int REPLICATION_PORT = 7500;

    private final Keeper keeper;
    private final Path data;
    private final int subjects;
    private ProcessGroup clientGroup = new ProcessGroup("bench");
    private ProcessGroup serverGroup = new ProcessGroup("bench");
    private Servers servers = new Servers(serverGroup);
    private @Nullable WorkerProcess worker;
    private double compilerShare;

    /** It makes the directory, and deletes it when it is closed. */
    StreamRig(Keeper keeper, Path data, int subjects) {
        this.keeper = keeper;
        this.data = data;
        this.subjects = subjects;
    }

    /** Has the stream made ready for a pass, and leaves the disk no work from that or from any pass before. */
    void prepare(Load load, int count) throws IOException, InterruptedException {
        if (worker == null) {
            start();
        }
        order(Order.PREPARE, List.of(load.name(), "" + count));
        Program.run(List.of("sync", "--file-system", data.toString()));
    }

    /** Returns the nanoseconds that the pass took. */
    long run(Load load, int count) {
        List<ProcessHandle> processes = new ArrayList<>(servers.processes());
        processes.add(Objects.requireNonNull(worker).process().toHandle());
        List<CpuTime> before = processes.stream().map(CpuTime::new).toList();
        long tookNs = order(Order.RUN, List.of(load.name(), "" + count));
        compilerShare = IntStream.range(0, processes.size())
                .mapToDouble(i -> new CpuTime(processes.get(i)).compilerShareSince(before.get(i)))
                .sum();
        return tookNs;
    }

    /** Whether the JIT compilers of the client and the servers rested during the last pass. */
    boolean wasWarm() {
        return compilerShare < CpuTime.QUIET_COMPILERS;
    }

    /** Kills the servers, so that they have to recover. Returns the nanoseconds from their start until a message has been read. */
    long restart() throws IOException, InterruptedException {
        order(Order.DISCONNECT, List.of());
        serverGroup.kill();
        long startNs = System.nanoTime();
        order(Order.CONNECT, startServers());
        run(Load.GET, 1);
        return System.nanoTime() - startNs;
    }

    boolean isRunning() {
        return worker != null;
    }

    long liveHeapBytes() throws IOException {
        return Jvm.liveHeapBytes(servers.processes().getFirst());
    }

    @Override
    public void close() throws IOException {
        worker = null;
        clientGroup.close();
        serverGroup.close();
        if (Files.exists(data)) {
            ProcessGroup.deleteTree(data);
        }
    }

    private void start() throws IOException, InterruptedException {
        Files.createDirectories(data);
        List<String> urls = startServers();
        clientGroup.close();
        clientGroup = new ProcessGroup("bench");
        worker = clientGroup.startWorker(
                "The benchmark's client",
                Command.of(List.of(), Jvm.client(StreamWorker.class, List.of(keeper.name(), "" + subjects))),
                System.err::println);
        System.err.printf(
                "%s: the client is process %d, and the servers are %s%n",
                keeper, worker.process().pid(), servers.processes());
        order(Order.CONNECT, urls);
    }

    private long order(Order order, List<String> words) {
        try {
            return Long.parseLong(Objects.requireNonNull(worker)
                    .order(order + "\t" + String.join("\t", words))
                    .await(PATIENCE));
        } catch (HarnessException e) {
            servers.complaints().forEach(System.err::println);
            throw e;
        }
    }

    /** Returns a word like {@code name=url} for each. */
    private List<String> startServers() throws IOException, InterruptedException {
        serverGroup.close();
        serverGroup = new ProcessGroup("bench");
        servers = new Servers(serverGroup);
        return switch (keeper) {
            case WEFT, WEFT_NO_SYNC, WEFT_3 -> startWeft();
            case WEFT_NATS -> {
                String address = "127.0.0.1:" + freePorts(1).getFirst();
                servers.startBroker("s1", List.of(), "data=" + data.resolve("s1"), "insecure=true", "nats=" + address);
                servers.awaitBrokers();
                yield List.of("s1=nats://" + address);
            }
            case JETSTREAM, JETSTREAM_3 -> startNats();
            case KAFKA -> {
                List<Integer> ports = freePorts(2);
                yield List.of("kafka=" + KafkaServer.start(servers, data, ports.getFirst(), ports.getLast()));
            }
            case DISK -> List.of("disk=" + data.resolve("bare"));
        };
    }

    /** Each replica has a loopback address of its own. */
    private List<String> startWeft() throws IOException, InterruptedException {
        int port = freePorts(1).getFirst();
        String subnet = "127." + port / 256 + "." + port % 256 + ".";
        String replicas = IntStream.rangeClosed(1, keeper.replicas)
                .mapToObj(i -> "s" + i + "=" + subnet + i + ":" + REPLICATION_PORT)
                .collect(Collectors.joining(","));
        List<String> urls = new ArrayList<>();
        for (int i = 1; i <= keeper.replicas; i++) {
            String name = "s" + i;
            List<String> settings = new ArrayList<>(List.of("data=" + data.resolve(name)));
            if (keeper.replicas > 1) {
                settings.addAll(List.of(
                        "replica=" + replicas,
                        "insecure=true",
                        "listen=" + subnet + i + ":" + port,
                        "peer=" + subnet + "1:" + port));
            }
            urls.add(name + "=" + servers.startBroker(name, List.of(), settings.toArray(String[]::new)));
        }
        servers.awaitBrokers();
        return urls;
    }

    private List<String> startNats() throws IOException, InterruptedException {
        List<String> addresses = freePorts(2 * keeper.replicas).stream()
                .map(port -> "127.0.0.1:" + port)
                .toList();
        List<String> routes = addresses.stream()
                .skip(keeper.replicas)
                .map(address -> "nats://" + address)
                .toList();
        List<String> urls = new ArrayList<>();
        for (int i = 0; i < keeper.replicas; i++) {
            String name = "s" + (i + 1);
            String address = addresses.get(i);
            List<String> command = new ArrayList<>(List.of(
                    NatsServer.newest().program(),
                    "--jetstream",
                    "--name=" + name,
                    "--store_dir=" + data.resolve(name),
                    "--addr=127.0.0.1",
                    "--port=" + address.substring(address.indexOf(':') + 1)));
            if (keeper.replicas > 1) {
                command.addAll(List.of(
                        "--cluster_name=bench", "--cluster=" + routes.get(i), "--routes=" + String.join(",", routes)));
            }
            servers.start(name, List.of(), command);
            urls.add(name + "=nats://" + address);
        }
        servers.awaitLog("Server is ready");
        return urls;
    }

    /** Each is held until the rest are chosen, so that they differ. */
    private static List<Integer> freePorts(int count) throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            List<Integer> ports = count > 1 ? freePorts(count - 1) : new ArrayList<>();
            ports.add(socket.getLocalPort());
            return ports;
        }
    }
}

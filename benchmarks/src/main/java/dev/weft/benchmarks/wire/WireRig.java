package dev.weft.benchmarks.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.bench.BenchException;
import dev.weft.cli.hosts.JavaCommand;
import dev.weft.cli.hosts.TwoHosts;
import dev.weft.cli.hosts.TwoHosts.Host;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;

/** The two hosts and two processes of a trial. Each process has a core of its own. */
final class WireRig implements AutoCloseable {
    private static final String LOSS = """
            add table netdev loss
            add chain netdev loss in { type filter hook ingress device %s priority 0; }
            add rule netdev loss in numgen random mod 100 < 1 counter drop
            """.formatted(TwoHosts.INTERFACE);

    private final List<Process> workers = new ArrayList<>();
    private final Trial.Load load;
    private final Trial.Path path;
    private final TwoHosts hosts;

    /** What a run measured. The allocation is that of both ends. */
    record Run(double bytesPerSecond, double allocatedPerMessage, long p50Ns, long p99Ns) {}

    WireRig(Trial.Load load, Trial.Path path) throws TwoHosts.UnavailableException {
        this.load = load;
        this.path = path;
        hosts = TwoHosts.create(load.mtu());
    }

    void start() throws IOException {
        hosts.assignAddresses();
        for (Host host : Host.values()) {
            if (path == Trial.Path.TCP_WITHOUT_OFFLOADS) {
                run(host, "ethtool", "-K", TwoHosts.INTERFACE, "tso", "off", "gso", "off", "gro", "off");
            }
            if (path.isLossy()) {
                run(host, "nft", LOSS);
            }
        }
        launch(Host.B, "far");
        readLine(workers.getFirst());
        launch(Host.A, "near");
        for (Process worker : workers.reversed()) {
            readLine(worker);
        }
        tellBoth("");
    }

    Run measure(Duration duration) throws IOException {
        tellBoth(Long.toString(duration.toNanos()));
        long[] near = readFigures(workers.getLast());
        long[] far = readFigures(workers.getFirst());
        tellBoth("");
        if (far[0] != near[0]) {
            throw new BenchException(
                    load + " " + path + ": " + near[0] + " messages were sent, and " + far[0] + " arrived.");
        }
        if (path.isLossy() && run(Host.B, "nft", "list", "ruleset").contains("packets 0 ")) {
            throw new BenchException(load + " " + path + ": no frame was dropped.");
        }
        return new Run(1e9 * near[0] * load.size() / near[2], (double) (near[1] + far[1]) / near[0], near[3], near[4]);
    }

    @Override
    public void close() {
        for (Process worker : workers) {
            CloseHelper.quietClose(worker.getOutputStream());
            worker.onExit()
                    .completeOnTimeout(worker, 2, TimeUnit.SECONDS)
                    .join()
                    .destroyForcibly()
                    .onExit()
                    .join();
        }
        hosts.close();
    }

    /** The command line that runs a command on a host, and on that host's core. */
    List<String> on(Host host, List<String> command) {
        List<String> pinned = new ArrayList<>(List.of("taskset", "--cpu-list", host == Host.A ? "0" : "1"));
        pinned.addAll(command);
        return hosts.on(host, pinned);
    }

    private void launch(Host host, String end) throws IOException {
        List<String> command = JavaCommand.of(WireWorker.class, List.of(load.name(), path.name(), end));
        workers.add(new ProcessBuilder(on(host, command))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start());
    }

    private void tellBoth(String line) throws IOException {
        for (Process worker : workers) {
            worker.outputWriter(UTF_8).append(line + "\n").flush();
        }
    }

    private long[] readFigures(Process worker) throws IOException {
        return Arrays.stream(readLine(worker).split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
    }

    private String readLine(Process worker) throws IOException {
        String line = worker.inputReader(UTF_8).readLine();
        if (line == null) {
            throw new BenchException(load + " " + path + ": a process ended early. See its output above.");
        }
        return line;
    }

    private String run(Host host, String... command) {
        try {
            return hosts.run(host, command);
        } catch (IOException e) {
            throw new BenchException(
                    "'" + command[0] + "' failed: " + e.getMessage() + ". Install ethtool and nftables.", e);
        }
    }
}

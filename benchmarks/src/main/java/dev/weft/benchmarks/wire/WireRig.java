package dev.weft.benchmarks.wire;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.process.Command;
import dev.weft.harness.process.JavaCommand;
import dev.weft.harness.process.LoggedProcess;
import dev.weft.harness.process.ProcessGroup;
import dev.weft.harness.process.TwoHosts;
import dev.weft.harness.process.TwoHosts.Host;
import dev.weft.harness.process.WorkerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The two hosts and two processes of a trial. Each process has a core of its own. */
final class WireRig implements AutoCloseable {
    private static final String LOSS = """
            add table netdev loss
            add chain netdev loss in { type filter hook ingress device %s priority 0; }
            add rule netdev loss in numgen random mod 100 < 1 counter drop
            """.formatted(TwoHosts.INTERFACE);

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final ProcessGroup group = new ProcessGroup("bench");
    private final List<WorkerProcess> workers = new ArrayList<>();
    private final Trial.Load load;
    private final Trial.Path path;
    private final TwoHosts hosts;

    /** What a run measured. The allocation is that of both ends. */
    record Run(double bytesPerSecond, double allocatedPerMessage, long p50Ns, long p99Ns) {}

    WireRig(Trial.Load load, Trial.Path path) {
        this.load = load;
        this.path = path;
        hosts = TwoHosts.create(load.mtu());
    }

    void start() {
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
        workers.getFirst().await(PATIENCE);
        launch(Host.A, "near");
        for (WorkerProcess worker : workers.reversed()) {
            worker.await(PATIENCE);
        }
        tellBoth("");
    }

    Run measure(Duration duration) {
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
        group.close();
        hosts.close();
    }

    /** The command line that runs a command on a host, and on that host's core. */
    List<String> on(Host host, List<String> command) {
        List<String> pinned = new ArrayList<>(List.of("taskset", "--cpu-list", host == Host.A ? "0" : "1"));
        pinned.addAll(command);
        return hosts.on(host, pinned);
    }

    /** Starts a program that ends with the rig, if not before. */
    LoggedProcess startBeside(Host host, List<String> command) {
        return group.start(Command.of(on(host, List.of()), command), group.file("beside"));
    }

    private void launch(Host host, String end) {
        List<String> java = JavaCommand.client(
                WireWorker.class,
                path == Trial.Path.PACKET_LINK ? List.of("-Dweft.openmx.xdp=false") : List.of(),
                List.of(load.name(), path.name(), end));
        String title = load + " " + path + ": the " + end + " end";
        workers.add(group.startWorker(title, Command.of(on(host, List.of()), java), System.err::println));
    }

    private void tellBoth(String line) {
        workers.forEach(worker -> worker.order(line));
    }

    private static long[] readFigures(WorkerProcess worker) {
        return Arrays.stream(worker.await(PATIENCE).split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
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

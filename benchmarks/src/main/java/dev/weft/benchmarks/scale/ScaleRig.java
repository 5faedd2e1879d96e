package dev.weft.benchmarks.scale;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.bench.BenchException;
import dev.weft.cli.bench.Servers;
import dev.weft.cli.hosts.JavaCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The broker and the {@link ScaleWorker} of one shape. */
final class ScaleRig implements AutoCloseable {
    /** The same as the other benchmarks' clients have. */
    private static final List<String> HEAP = List.of("-Xms512m", "-Xmn256m");

    private final Servers servers = new Servers();
    private final Shape shape;
    private final int many;
    private @Nullable Process worker;

    /** Each figure is for one message. */
    record Round(double elapsedNs, double brokerCpuNs, double clientsCpuNs) {}

    ScaleRig(Shape shape, int many) throws IOException {
        this.shape = shape;
        this.many = many;
    }

    /** Starts the processes at the first call. */
    Round measure() throws IOException, InterruptedException {
        if (worker == null) {
            worker = start();
        }
        long brokerNs = cpuNs(broker());
        long clientsNs = cpuNs(worker.toHandle());
        worker.getOutputStream().write('\n');
        worker.getOutputStream().flush();
        String answer = worker.inputReader(UTF_8).readLine();
        if (answer == null) {
            throw new BenchException("The benchmark's clients failed; see above. The broker logged:\n" + servers.log());
        }
        double messages = (double) many * Shape.SUBJECTS_EACH;
        return new Round(
                Long.parseLong(answer) / messages,
                (cpuNs(broker()) - brokerNs) / messages,
                (cpuNs(worker.toHandle()) - clientsNs) / messages);
    }

    /** What is left in the broker's heap after a full collection. */
    long brokerHeapBytes() throws IOException, InterruptedException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = Tool.run(jcmd, Long.toString(broker().pid()), "GC.class_histogram");
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    @Override
    public void close() {
        if (worker != null) {
            worker.destroy();
            worker.onExit().join();
        }
        servers.close();
    }

    private Process start() throws IOException, InterruptedException {
        String url = servers.startBroker("broker", List.of());
        servers.awaitBrokers();
        var command = new ArrayList<>(JavaCommand.of(ScaleWorker.class, List.of(url, shape.name(), "" + many)));
        Stream<String> extra =
                Stream.of(System.getenv().getOrDefault("WEFT_JAVA_OPTS", "").split("\\s+"));
        command.addAll(
                command.indexOf("-cp"),
                Stream.concat(HEAP.stream(), extra.filter(flag -> !flag.isEmpty()))
                        .toList());
        return new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private ProcessHandle broker() {
        return servers.processes().getFirst();
    }

    private static long cpuNs(ProcessHandle process) {
        return process.info()
                .totalCpuDuration()
                .orElseThrow(() -> new BenchException("Process " + process.pid() + " has ended."))
                .toNanos();
    }
}

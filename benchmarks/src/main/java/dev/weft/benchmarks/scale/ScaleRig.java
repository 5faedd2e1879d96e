package dev.weft.benchmarks.scale;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.bench.BenchException;
import dev.weft.cli.bench.CpuTime;
import dev.weft.cli.bench.Jvm;
import dev.weft.cli.bench.Servers;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The broker and the {@link ScaleWorker} of one shape. */
final class ScaleRig implements AutoCloseable {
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
        var brokerBefore = new CpuTime(broker());
        var clientsBefore = new CpuTime(worker.toHandle());
        worker.getOutputStream().write('\n');
        worker.getOutputStream().flush();
        String answer = worker.inputReader(UTF_8).readLine();
        if (answer == null) {
            throw new BenchException("The benchmark's clients failed; see above. The broker logged:\n" + servers.log());
        }
        double messages = (double) many * Shape.SUBJECTS_EACH;
        return new Round(
                Long.parseLong(answer) / messages,
                new CpuTime(broker()).nanosSince(brokerBefore) / messages,
                new CpuTime(worker.toHandle()).nanosSince(clientsBefore) / messages);
    }

    long brokerHeapBytes() throws IOException {
        return Jvm.liveHeapBytes(broker());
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
        return new ProcessBuilder(Jvm.client(ScaleWorker.class, List.of(url, shape.name(), "" + many)))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private ProcessHandle broker() {
        return servers.processes().getFirst();
    }
}

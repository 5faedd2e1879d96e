package dev.weft.benchmarks.scale;

import dev.weft.harness.bench.CpuTime;
import dev.weft.harness.bench.Jvm;
import dev.weft.harness.bench.Servers;
import dev.weft.harness.process.Command;
import dev.weft.harness.process.ProcessGroup;
import dev.weft.harness.process.WorkerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The broker and the {@link ScaleWorker} of one shape. */
final class ScaleRig implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final ProcessGroup group = new ProcessGroup("bench");
    private final Servers servers = new Servers(group);
    private final Shape shape;
    private final int many;
    private @Nullable WorkerProcess worker;

    /** Each figure is for one message. */
    record Round(double elapsedNs, double brokerCpuNs, double clientsCpuNs) {}

    ScaleRig(Shape shape, int many) {
        this.shape = shape;
        this.many = many;
    }

    /** Starts the processes at the first call. */
    Round measure() throws InterruptedException {
        if (worker == null) {
            worker = start();
        }
        var brokerBefore = new CpuTime(broker());
        var clientsBefore = new CpuTime(worker.process().toHandle());
        String answer = worker.order("").await(PATIENCE);
        double messages = (double) many * Shape.SUBJECTS_EACH;
        return new Round(
                Long.parseLong(answer) / messages,
                new CpuTime(broker()).nanosSince(brokerBefore) / messages,
                new CpuTime(worker.process().toHandle()).nanosSince(clientsBefore) / messages);
    }

    long brokerHeapBytes() throws IOException {
        return Jvm.liveHeapBytes(broker());
    }

    @Override
    public void close() {
        group.close();
    }

    private WorkerProcess start() throws InterruptedException {
        String url = servers.startBroker("broker", List.of());
        servers.awaitBrokers();
        List<String> java = Jvm.client(ScaleWorker.class, List.of(url, shape.name(), "" + many));
        return group.startWorker("The benchmark's client", Command.of(List.of(), java), System.err::println);
    }

    private ProcessHandle broker() {
        return servers.processes().getFirst();
    }
}

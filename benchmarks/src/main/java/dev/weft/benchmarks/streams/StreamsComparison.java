package dev.weft.benchmarks.streams;

import dev.weft.benchmarks.Target;
import dev.weft.benchmarks.peers.KafkaServer;
import dev.weft.benchmarks.peers.NatsServer;
import dev.weft.harness.bench.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.agrona.IoUtil;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Runs the systems in interleaved rounds, and then Weft with a little and with much stored. */
@Command(
        name = "streams",
        description = "Measure durable streams beside NATS JetStream, Kafka and the bare disk.",
        sortOptions = false)
public final class StreamsComparison implements Callable<Integer> {
    private static final int GROWTH = 10;

    /** The passes and warm-ups of growth are this much shorter, since each is of many single calls. */
    private static final int BRIEFER = 4;

    @Option(
            names = "--loads",
            split = ",",
            paramLabel = "LOAD",
            description = "Some of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<Load> loads = List.of(Load.values());

    @Option(
            names = "--cases",
            split = ",",
            paramLabel = "CASE",
            description = "Some of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<Keeper> keepers = List.of(Keeper.values());

    @Option(names = "--rounds", paramLabel = "N", description = "1 to 100. Default: 3.")
    private int rounds = 3;

    @Option(
            names = "--seconds",
            paramLabel = "S",
            description = "What a pass should take, with up to 2 million messages: 0.01 to 20. Default: 0.7.")
    private double seconds = 0.7;

    @Option(
            names = "--warm-up",
            paramLabel = "S",
            description = "Of each load on each system, and up to 20 times that while a JIT compiler is busy:"
                    + " 0.01 to 600. Default: 2.")
    private double warmUp = 2;

    @Option(
            names = "--stored",
            paramLabel = "N",
            description = "The messages that growth begins with, up to 10 million. Default: 200000.")
    private int stored = 200_000;

    @Option(
            names = "--subjects",
            paramLabel = "N",
            description = "The subjects that growth begins with, up to a tenth of --stored. Default: 1000.")
    private int subjects = Messages.SUBJECTS;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "On the disk to measure. Default: the temporary directory.")
    private Path parent = Path.of(System.getProperty("java.io.tmpdir"));

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(names = "--help", usageHelp = true, description = "Show this.")
    private boolean help;

    private final List<Trial> trials = new ArrayList<>();
    private final Table heaps = new Table("Growth", List.of("Messages", "Subjects", "Broker's live heap, MiB"));

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!isInRange() || !Files.isDirectory(parent)) {
            System.err.println("A number is out of range, or --data does not exist. See --help for the ranges.");
            return ExitCode.USAGE;
        }
        keepers = EnumSet.copyOf(keepers).stream()
                .filter(keeper -> loads.stream().anyMatch(load -> load.runsOn(keeper)))
                .toList();
        if (keepers.isEmpty()) {
            System.err.println("None of these --cases runs any of these --loads. Add the case weft, which runs all.");
            return ExitCode.USAGE;
        }
        String heading = heading();
        Path data = Files.createTempDirectory(parent.toAbsolutePath(), "weft-bench-");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> IoUtil.delete(data.toFile(), true)));
        measureRates(data);
        if (keepers.contains(Keeper.WEFT)) {
            measureGrowth(data);
        }
        var report = new StreamReport(trials);
        System.out.println(heading);
        List.of(StreamReport.systems(keepers.stream()), report.figures(), heaps, Target.table(report.targets()))
                .forEach(table -> System.out.print(table.isEmpty() ? "" : "\n" + table));
        List<String> failures = trials.stream()
                .map(Trial::failure)
                .filter(text -> !text.isEmpty())
                .toList();
        failures.forEach(failure -> System.out.println("\n" + failure));
        return failures.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private boolean isInRange() {
        return within(rounds, 1, 100)
                && within(seconds, 0.01, 20)
                && within(warmUp, 0.01, 600)
                && within(stored, 1, 10_000_000)
                && within(subjects, 1, (double) stored / GROWTH);
    }

    private static boolean within(double value, double least, double most) {
        return value >= least && value <= most;
    }

    private String heading() throws IOException {
        boolean hasNats = keepers.contains(Keeper.JETSTREAM) || keepers.contains(Keeper.JETSTREAM_3);
        return String.format(
                Locale.ROOT,
                "%d bytes, two headers, %,d subjects. Medians of %d interleaved rounds, on %d cores and %s.%s%s",
                Messages.BYTES,
                Messages.SUBJECTS,
                rounds,
                Runtime.getRuntime().availableProcessors(),
                Files.getFileStore(parent).type(),
                hasNats ? " nats-server " + NatsServer.newest().version() + "." : "",
                keepers.contains(Keeper.KAFKA) ? " Kafka " + KafkaServer.version() + "." : "");
    }

    private void measureRates(Path data) throws IOException, InterruptedException {
        Map<Keeper, StreamRig> rigs = new EnumMap<>(Keeper.class);
        List<Trial> some = new ArrayList<>();
        for (Load load : EnumSet.copyOf(loads)) {
            for (Keeper keeper : keepers) {
                if (load.kind != Load.Kind.GROWTH && load.runsOn(keeper)) {
                    StreamRig rig = rigs.computeIfAbsent(
                            keeper, _ -> new StreamRig(keeper, data.resolve(keeper.name()), Messages.SUBJECTS));
                    some.add(new Trial(load, keeper.title, rig, 0));
                }
            }
        }
        try {
            measure(some, 1);
        } finally {
            for (StreamRig rig : rigs.values()) {
                rig.close();
            }
        }
    }

    private void measureGrowth(Path data) throws IOException, InterruptedException {
        record Store(String title, int messages, int subjects) {}
        Map<Store, StreamRig> rigs = new LinkedHashMap<>();
        for (Store store : List.of(
                new Store(StreamReport.BASE, stored, subjects),
                new Store(StreamReport.MORE_DATA, GROWTH * stored, subjects),
                new Store(StreamReport.MORE_SUBJECTS, stored, GROWTH * subjects))) {
            rigs.put(store, new StreamRig(Keeper.WEFT, data.resolve("growth" + rigs.size()), store.subjects()));
        }
        try {
            // Load by load, so that the restarts are over before anything is warmed up.
            for (Load load : EnumSet.copyOf(loads)) {
                if (load.kind == Load.Kind.GROWTH) {
                    List<Trial> some = new ArrayList<>();
                    rigs.forEach((store, rig) -> some.add(new Trial(load, store.title(), rig, store.messages())));
                    measure(some, BRIEFER);
                }
            }
            for (var each : rigs.entrySet()) {
                Store store = each.getKey();
                if (each.getValue().isRunning()) {
                    String heap = Table.number(each.getValue().liveHeapBytes() / (1024.0 * 1024));
                    heaps.add(
                            store.title(),
                            List.of(Table.number(store.messages()), Table.number(store.subjects()), heap));
                }
            }
        } finally {
            for (StreamRig rig : rigs.values()) {
                rig.close();
            }
        }
    }

    private void measure(List<Trial> some, int briefer) throws IOException, InterruptedException {
        trials.addAll(some);
        for (Trial trial : some) {
            trial.warmUp(warmUp / briefer, seconds / briefer);
        }
        for (int round = 0; round < rounds; round++) {
            for (Trial trial : some) {
                trial.measure();
            }
        }
    }
}

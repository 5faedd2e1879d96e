package dev.weft.benchmarks.streams;

import dev.weft.benchmarks.streams.StreamWorker.Task;
import dev.weft.harness.bench.Jvm;
import dev.weft.harness.bench.Table;
import dev.weft.harness.process.HarnessException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Runs the systems in interleaved rounds, and then Weft with a little and with much stored. */
@Command(
        name = "streams",
        description = "Measure durable streams beside NATS JetStream and the bare disk.",
        sortOptions = false)
public final class StreamsComparison implements Callable<Integer> {
    private static final String DISK = "The bare disk: a sync for each 1 MiB, or each message";
    private static final int MESSAGES_PER_SYNC = 1024;
    private static final int GROWTH = 10;

    @Option(
            names = "--messages",
            paramLabel = "N",
            description = "Of 1 KiB, in each round. Ten times as many must fit the disk. Default: 400000.")
    private int messages = 400_000;

    @Option(names = "--rounds", paramLabel = "N", description = "Default: 5.")
    private int rounds = 5;

    @Option(names = "--warm-up", paramLabel = "N", description = "Rounds that are discarded first. Default: 4.")
    private int warmUp = 4;

    @Option(
            names = "--cases",
            split = ",",
            paramLabel = "CASE",
            description = "Some of ${COMPLETION-CANDIDATES}. SYNCED brings the test of growth.")
    private List<Keeper> keepers = List.of(Keeper.values());

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "On the disk to measure. Default: the temporary directory.")
    private Path parent = Path.of(System.getProperty("java.io.tmpdir"));

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(names = "--help", usageHelp = true, description = "Show this.")
    private boolean help;

    private final Figures figures = new Figures();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (messages < 1000
                || messages > 10_000_000
                || rounds < 1
                || rounds > 100
                || warmUp < 0
                || warmUp > 100
                || !Files.isDirectory(parent)) {
            System.err.println(
                    "Out of range. Give --messages 1000 to 10000000, --rounds 1 to 100, --warm-up 0 to 100 and a --data that exists.");
            return ExitCode.USAGE;
        }
        Path data = Files.createTempDirectory(parent, "weft-bench-");
        try {
            measureRates(data);
            if (keepers.contains(Keeper.SYNCED)) {
                measureGrowth(data);
            }
            System.out.printf(
                    Locale.ROOT,
                    "%,d messages of 1 KiB a round, medians of %d interleaved rounds, %d cores, on %s.%n%n%s%n%s%n%s",
                    messages,
                    rounds,
                    Runtime.getRuntime().availableProcessors(),
                    Files.getFileStore(data).type(),
                    rates(),
                    growth(),
                    ratios());
            return ExitCode.OK;
        } catch (HarnessException e) {
            System.err.println(e.getMessage());
            return ExitCode.SOFTWARE;
        } finally {
            IoUtil.delete(data.toFile(), true);
        }
    }

    private void measureRates(Path data) throws IOException, InterruptedException {
        Map<Keeper, StreamRig> rigs = new EnumMap<>(Keeper.class);
        int singly = messages / 200;
        try {
            for (Keeper keeper : EnumSet.copyOf(keepers)) {
                var rig = new StreamRig(keeper, data.resolve(keeper.name()));
                rigs.put(keeper, rig);
                rig.start();
            }
            for (int round = -warmUp; round < rounds; round++) {
                Figures into = round < 0 ? new Figures() : figures;
                for (var each : rigs.entrySet()) {
                    // Replay is next, and last comes a small stream, so that no system leaves the disk work for the
                    // next.
                    into.add(
                            each.getKey(), Task.PIPELINED, 1e9 / each.getValue().run(Task.PIPELINED, messages));
                    into.add(each.getKey(), Task.REPLAY, 1e9 / each.getValue().run(Task.REPLAY, messages));
                    into.add(each.getKey(), Task.ONE_AT_A_TIME, each.getValue().run(Task.ONE_AT_A_TIME, singly) / 1e3);
                }
                into.add(DISK, Task.PIPELINED, 1e9 / BareDisk.write(data.resolve("bare"), messages, MESSAGES_PER_SYNC));
                into.add(DISK, Task.ONE_AT_A_TIME, BareDisk.write(data.resolve("bare"), singly, 1) / 1e3);
            }
        } finally {
            rigs.values().forEach(StreamRig::close);
        }
    }

    private void measureGrowth(Path data) throws IOException, InterruptedException {
        try (var little = new StreamRig(Keeper.SYNCED, data.resolve("little"));
                var much = new StreamRig(Keeper.SYNCED, data.resolve("much"))) {
            Map<Integer, StreamRig> rigs = new TreeMap<>(Map.of(messages, little, GROWTH * messages, much));
            for (var each : rigs.entrySet()) {
                each.getValue().start();
                each.getValue().run(Task.PIPELINED, each.getKey());
            }
            for (int round = 0; round < rounds; round++) {
                for (var each : rigs.entrySet()) {
                    StreamRig rig = each.getValue();
                    figures.add(each.getKey(), "start", rig.restart() / 1e6);
                    for (int i = 0; i < warmUp; i++) {
                        rig.run(Task.SEEK, each.getKey());
                    }
                    figures.add(each.getKey(), Task.SEEK, rig.run(Task.SEEK, each.getKey()) / 1e3);
                    figures.add(each.getKey(), "heap", Jvm.liveHeapBytes(rig.server()) / (1024.0 * 1024));
                }
            }
        }
    }

    private Table rates() {
        var table = new Table(
                "1 KiB",
                List.of(
                        "Pipelined, msg/s",
                        "Range of rounds",
                        "Replay, msg/s",
                        "Range of rounds",
                        "One at a time, µs"));
        Stream.concat(keepers.stream(), Stream.of(DISK))
                .forEach(row -> table.add(
                        row instanceof Keeper keeper ? keeper.title : DISK,
                        List.of(
                                Table.number(figures.median(row, Task.PIPELINED)),
                                figures.range(row, Task.PIPELINED),
                                Table.number(figures.median(row, Task.REPLAY)),
                                figures.range(row, Task.REPLAY),
                                Table.number(figures.median(row, Task.ONE_AT_A_TIME)))));
        return table;
    }

    private Table growth() {
        var table =
                new Table("Messages stored", List.of("Start after a kill, ms", "Seek, µs", "Broker's live heap, MiB"));
        for (int count : List.of(messages, GROWTH * messages)) {
            table.add(
                    Table.number(count),
                    Stream.of("start", Task.SEEK, "heap")
                            .map(column -> Table.number(figures.median(count, column)))
                            .toList());
        }
        return table;
    }

    private Table ratios() {
        var table = Table.ofText("Ratio", "Target", "Measured");
        addRatio(
                table,
                "Pipelined, `--no-sync`, over JetStream",
                "at least 2",
                Keeper.NO_SYNC,
                Keeper.JETSTREAM,
                Task.PIPELINED);
        addRatio(
                table,
                "Pipelined, synced, over JetStream",
                "at least 0.5, or the next",
                Keeper.SYNCED,
                Keeper.JETSTREAM,
                Task.PIPELINED);
        addRatio(
                table,
                "Pipelined, synced, over the bare disk",
                "at least 0.7, or the last",
                Keeper.SYNCED,
                DISK,
                Task.PIPELINED);
        addRatio(table, "Replay over JetStream's", "at least 3", Keeper.SYNCED, Keeper.JETSTREAM, Task.REPLAY);
        addRatio(table, "Start, with ten times the data", "under 2", GROWTH * messages, messages, "start");
        addRatio(table, "Seek, likewise", "under 2", GROWTH * messages, messages, Task.SEEK);
        addRatio(table, "Live heap, likewise", "about 1", GROWTH * messages, messages, "heap");
        return table;
    }

    private void addRatio(Table table, String title, String target, Object row, Object other, Object column) {
        table.add(title, List.of(target, Table.number(figures.median(row, column) / figures.median(other, column))));
    }
}

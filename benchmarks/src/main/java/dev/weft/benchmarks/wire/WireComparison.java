package dev.weft.benchmarks.wire;

import dev.weft.harness.bench.Table;
import dev.weft.harness.process.HarnessException;
import dev.weft.harness.process.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Runs the trials in interleaved rounds, and prints their medians. */
@Command(name = "wire", description = "Measure the Open-MX adapter alone, beside bare TCP.", sortOptions = false)
public final class WireComparison implements Callable<Integer> {
    private static final Pattern FLOOR_ROW = Pattern.compile("(\\w+) .*p50 +([0-9.]+) us +p99 +([0-9.]+) us");

    /** The compiler shares a core with a spinning thread, and starts again when a run ends, so it needs several runs. */
    private static final int WARM_UP_RUNS = 8;

    private static final int MAX_ROUNDS = 100;

    @Option(names = "--trials", split = ",", paramLabel = "TRIAL", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<Trial> trials = new ArrayList<>(List.of(Trial.values()));

    @Option(names = "--rounds", paramLabel = "N", description = "From 1 to 100. Default: 5.")
    private int rounds = 5;

    @Option(names = "--millis", paramLabel = "N", description = "The length of a run. Default: 1000.")
    private int millis = 1000;

    @Option(
            names = "--floor",
            paramLabel = "PROGRAM",
            description = "Run in each round. Its lines like 'ring 64 B p50 5.1 us p99 6.6 us' join the round trips.")
    private @Nullable Path floor;

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(names = "--help", usageHelp = true, description = "Show this.")
    private boolean help;

    private final Map<Trial, WireRig> rigs = new EnumMap<>(Trial.class);
    private final Map<Trial.Load, Map<String, List<WireRig.Run>>> runs = new EnumMap<>(Trial.Load.class);

    @Override
    public Integer call() throws IOException {
        if (rounds < 1 || rounds > MAX_ROUNDS || millis < 10 || millis > 10_000) {
            System.err.println("Out of range. Give --rounds 1 to 100 and --millis 10 to 10000.");
            return ExitCode.USAGE;
        }
        Duration run = Duration.ofMillis(millis);
        try {
            for (Trial trial : trials.stream().distinct().toList()) {
                var rig = new WireRig(trial.load(), trial.path());
                rigs.put(trial, rig);
                rig.start();
                for (int i = 0; i < WARM_UP_RUNS; i++) {
                    rig.measure(run);
                }
            }
            for (int round = 1; round <= rounds; round++) {
                measureFloor();
                for (var entry : rigs.entrySet()) {
                    Trial trial = entry.getKey();
                    add(trial.load(), trial.path().title(), entry.getValue().measure(run));
                }
            }
            runs.forEach((load, rows) -> System.out.println(table(load, rows)));
            return ExitCode.OK;
        } catch (HarnessException e) {
            System.err.println(e.getMessage());
            return ExitCode.SOFTWARE;
        } finally {
            rigs.values().forEach(WireRig::close);
        }
    }

    private void measureFloor() throws IOException {
        if (floor == null) {
            return;
        }
        String output = Program.run(List.of(floor.toString()));
        for (Matcher row = FLOOR_ROW.matcher(output); row.find(); ) {
            long p50Ns = Math.round(1e3 * Double.parseDouble(row.group(2)));
            long p99Ns = Math.round(1e3 * Double.parseDouble(row.group(3)));
            add(Trial.Load.ROUND_TRIP, "Floor: " + row.group(1), new WireRig.Run(0, 0, p50Ns, p99Ns));
        }
    }

    private void add(Trial.Load load, String row, WireRig.Run run) {
        System.err.println(load + " " + row + " " + run);
        runs.computeIfAbsent(load, _ -> new LinkedHashMap<>())
                .computeIfAbsent(row, _ -> new ArrayList<>())
                .add(run);
    }

    private static Table table(Trial.Load load, Map<String, List<WireRig.Run>> rows) {
        boolean trips = load == Trial.Load.ROUND_TRIP;
        ToDoubleFunction<WireRig.Run> main = trips ? run -> run.p50Ns() / 1e3 : run -> run.bytesPerSecond() / 1e9;
        var table = new Table(
                load.title(),
                trips
                        ? List.of("p50, µs", "Range of rounds", "p99", "Bytes allocated per message")
                        : List.of("GB/s", "Range of rounds", "Bytes allocated per message"));
        rows.forEach((title, samples) -> {
            List<Double> sorted = sorted(samples, main);
            List<String> cells = new ArrayList<>();
            cells.add(show(Table.median(sorted)));
            cells.add(show(sorted.getFirst()) + " to " + show(sorted.getLast()));
            if (trips) {
                cells.add(show(Table.median(sorted(samples, run -> run.p99Ns() / 1e3))));
            }
            cells.add(show(Table.median(sorted(samples, WireRig.Run::allocatedPerMessage))));
            table.add(title, cells);
        });
        return table;
    }

    private static List<Double> sorted(List<WireRig.Run> samples, ToDoubleFunction<WireRig.Run> figure) {
        return samples.stream().map(figure::applyAsDouble).sorted().toList();
    }

    private static String show(double value) {
        return String.format(Locale.ROOT, "%.2f", value);
    }
}

package dev.weft.benchmarks.scale;

import dev.weft.benchmarks.Target;
import dev.weft.benchmarks.scale.ScaleRig.Round;
import dev.weft.harness.bench.IdleClients;
import dev.weft.harness.bench.Servers;
import dev.weft.harness.bench.Table;
import dev.weft.harness.bench.WeftCase;
import dev.weft.harness.process.HarnessException;
import dev.weft.harness.process.ProcessGroup;
import dev.weft.harness.process.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Runs the shapes in interleaved rounds and prints their medians, and then the shared memory of quiet clients. */
@Command(
        name = "scale",
        description = "Measure many subscriptions, subjects and clients beside one.",
        sortOptions = false)
public final class ScaleComparison implements Callable<Integer> {
    private static final int WARM_UP_ROUNDS = 3;
    private static final double MIB = 1024 * 1024;

    @Option(
            names = "--subscriptions",
            paramLabel = "N",
            description = "With ten subjects each. A round has one message for each subject. Default: 100000.")
    private int subscriptions = 100_000;

    @Option(names = "--clients", paramLabel = "N", description = "Quiet ones, on one broker. Default: 200.")
    private int clients = 200;

    @Option(names = "--rounds", paramLabel = "N", description = "Default: 5.")
    private int rounds = 5;

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(names = "--help", usageHelp = true, description = "Show this.")
    private boolean help;

    private final Map<Shape, ScaleRig> rigs = new EnumMap<>(Shape.class);
    private final Map<Shape, List<Round>> results = new EnumMap<>(Shape.class);

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (subscriptions < 1
                || subscriptions > 199_999
                || clients < 1
                || clients > 256
                || rounds < 1
                || rounds > 100) {
            System.err.println(
                    "Out of range. Give --subscriptions 1 to 199999, --clients 1 to 256 and --rounds 1 to 100.");
            return ExitCode.USAGE;
        }
        try {
            System.out.printf(
                    Locale.ROOT,
                    "%d-byte messages, each published by a call of its own, medians of %d interleaved rounds, %d cores.%n%n",
                    ScaleWorker.PAYLOAD_LENGTH,
                    rounds,
                    Runtime.getRuntime().availableProcessors());
            System.out.println(measureShapes());
            System.out.println(Target.table(List.of(new Target(
                    Shape.MANY.title(subscriptions),
                    "Time over that with one",
                    Target.Bound.UNDER,
                    2.5,
                    "×",
                    ratio(Shape.MANY)))));
            System.out.println(measureQuietClients());
            return ExitCode.OK;
        } catch (HarnessException e) {
            System.err.println(e.getMessage());
            return ExitCode.SOFTWARE;
        }
    }

    private Table measureShapes() throws IOException, InterruptedException {
        try {
            for (Shape shape : Shape.values()) {
                var rig = new ScaleRig(shape, subscriptions);
                rigs.put(shape, rig);
                for (int i = 0; i < WARM_UP_ROUNDS; i++) {
                    rig.measure();
                }
            }
            for (int i = 0; i < rounds; i++) {
                for (var entry : rigs.entrySet()) {
                    Round round = entry.getValue().measure();
                    System.err.println(entry.getKey() + " " + round);
                    results.computeIfAbsent(entry.getKey(), _ -> new ArrayList<>())
                            .add(round);
                }
            }
            return table();
        } finally {
            rigs.values().forEach(ScaleRig::close);
        }
    }

    private Table table() throws IOException {
        var table = new Table(
                "Per message",
                List.of(
                        "Time, ns",
                        "Range of rounds",
                        "Ratio",
                        "Broker's CPU, ns",
                        "Clients' CPU, ns",
                        "Broker's live heap, MiB"));
        for (var entry : rigs.entrySet()) {
            Shape shape = entry.getKey();
            List<Double> times = sorted(shape, Round::elapsedNs);
            table.add(
                    shape.title(subscriptions),
                    List.of(
                            show(0, Table.median(times)),
                            show(0, times.getFirst()) + " to " + show(0, times.getLast()),
                            show(2, ratio(shape)),
                            show(0, Table.median(sorted(shape, Round::brokerCpuNs))),
                            show(0, Table.median(sorted(shape, Round::clientsCpuNs))),
                            show(1, entry.getValue().brokerHeapBytes() / MIB)));
        }
        return table;
    }

    private double ratio(Shape shape) {
        return Table.median(sorted(shape, Round::elapsedNs)) / Table.median(sorted(Shape.ONE, Round::elapsedNs));
    }

    private Table measureQuietClients() throws IOException, InterruptedException {
        try (var group = new ProcessGroup("bench")) {
            var servers = new Servers(group);
            String url = servers.startBroker("broker", List.of());
            servers.awaitBrokers();
            double alone = mebibytesIn(servers.file("broker"));
            IdleClients.start(group, WeftCase.WEFT.side(List.of(), url), clients);
            double all = mebibytesIn(servers.file("broker"));
            group.requireNoFailure();
            var table = new Table(
                    "Shared memory, MiB", List.of("The broker alone", "With the clients", "In all, per client"));
            table.add(clients + " quiet clients", List.of(show(2, alone), show(2, all), show(2, all / clients)));
            return table;
        }
    }

    /** The pages that the files have, and not their lengths. */
    private static double mebibytesIn(Path directory) throws IOException {
        return Long.parseLong(
                        Program.run(List.of("du", "-sk", directory.toString())).replaceFirst("(?s)\\s.*", ""))
                / 1024.0;
    }

    private List<Double> sorted(Shape shape, ToDoubleFunction<Round> figure) {
        return Objects.requireNonNull(results.get(shape)).stream()
                .map(figure::applyAsDouble)
                .sorted()
                .toList();
    }

    private static String show(int decimals, double value) {
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }
}

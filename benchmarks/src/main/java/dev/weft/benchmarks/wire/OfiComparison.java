package dev.weft.benchmarks.wire;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Table;
import dev.weft.harness.process.HarnessException;
import dev.weft.harness.process.Program;
import dev.weft.harness.process.TwoHosts.Host;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Measures a link of the libfabric adapter and {@code fi_pingpong} in turn, on the same hosts and cores, and prints their medians. */
@Command(
        name = "ofi",
        description = "Measure the libfabric adapter's round trip beside fi_pingpong.",
        sortOptions = false)
public final class OfiComparison implements Callable<Integer> {
    /** The column before the last is the time of one transfer in microseconds, which is half a round trip. */
    private static final Pattern RESULT = Pattern.compile("(?m)^\\d.* ([\\d.]+) +[\\d.]+ *$");

    private static final int WARM_UP_RUNS = 8;
    private static final int FIRST_PORT = 7500;

    @Option(names = "--providers", split = ",", paramLabel = "NAME", description = "Of tcp and shm. Default: both.")
    private List<String> providers = new ArrayList<>(List.of("tcp", "shm"));

    @Option(
            names = "--sizes",
            split = ",",
            paramLabel = "BYTES",
            description = "Of 64, 1024, 16384 and 65536. Default: all.")
    private List<Integer> sizes = new ArrayList<>(loads().keySet());

    @Option(names = "--rounds", paramLabel = "N", description = "From 1 to 100. Default: 5.")
    private int rounds = 5;

    @Option(names = "--millis", paramLabel = "N", description = "The length of a run. Default: 1000.")
    private int millis = 1000;

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(names = "--help", usageHelp = true, description = "Show this.")
    private boolean help;

    @Override
    public Integer call() throws IOException {
        Map<String, Trial.Path> paths = Map.of("tcp", Trial.Path.OFI_TCP, "shm", Trial.Path.OFI_SHM);
        if (rounds < 1
                || rounds > 100
                || millis < 10
                || millis > 10_000
                || !paths.keySet().containsAll(providers)
                || !loads().keySet().containsAll(sizes)) {
            System.err.println("Out of range. Give --providers of tcp and shm, --sizes of " + loads().keySet()
                    + ", --rounds 1 to 100 and --millis 10 to 10000.");
            return ExitCode.USAGE;
        }
        var table = new Table(
                "Mean round trip",
                List.of("Weft, µs", "fi_pingpong, µs", "Ratio", "Range of rounds", "Bytes allocated"));
        try {
            Program.run(List.of(
                    "sh", "-c", "command -v fi_pingpong || ! echo 'fi_pingpong is missing. Install libfabric-bin.'"));
            for (String provider : providers) {
                for (int size : sizes) {
                    Trial.Load load = Objects.requireNonNull(loads().get(size));
                    table.add(
                            provider + ", " + size + " bytes",
                            compare(load, Objects.requireNonNull(paths.get(provider))));
                }
            }
        } catch (HarnessException | IOException e) {
            System.err.println(e.getMessage());
            return ExitCode.SOFTWARE;
        }
        System.out.println(table);
        return ExitCode.OK;
    }

    private static Map<Integer, Trial.Load> loads() {
        var loads = new TreeMap<Integer, Trial.Load>();
        Stream.of(Trial.Load.values()).filter(Trial.Load::isRoundTrip).forEach(load -> loads.put(load.size(), load));
        return loads;
    }

    private List<String> compare(Trial.Load load, Trial.Path path) throws IOException {
        List<Double> weft = new ArrayList<>();
        List<Double> bare = new ArrayList<>();
        List<Double> ratios = new ArrayList<>();
        List<Double> allocated = new ArrayList<>();
        try (var rig = new WireRig(load, path)) {
            rig.start();
            for (int i = 0; i < WARM_UP_RUNS; i++) {
                rig.measure(Duration.ofMillis(millis));
            }
            for (int round = 0; round < rounds; round++) {
                WireRig.Run run = rig.measure(Duration.ofMillis(millis));
                weft.add(1e6 * load.size() / run.bytesPerSecond());
                long trips = Math.max(1, Math.round(1e3 * millis / weft.getLast()));
                bare.add(pingPong(rig, path.title(), load.size(), trips, FIRST_PORT + round));
                ratios.add(weft.getLast() / bare.getLast());
                allocated.add(run.allocatedPerMessage());
                System.err.println(path.title() + " " + load.size() + ": " + run + ", mean "
                        + Table.number(weft.getLast()) + " beside " + Table.number(bare.getLast()));
            }
        }
        String range = Table.number(Collections.min(ratios)) + " to " + Table.number(Collections.max(ratios));
        return List.of(median(weft), median(bare), median(ratios), range, median(allocated));
    }

    /** The mean round trip in microseconds. */
    private static double pingPong(WireRig rig, String provider, int size, long trips, int port) throws IOException {
        String command = "timeout 60 fi_pingpong -p " + provider + " -e rdm -S " + size + " -I " + trips;
        Process server = rig.startBeside(Host.B, List.of((command + " -B " + port).split(" ")))
                .process();
        try {
            // The server says nothing when it is ready.
            String listening = "until ss -Hltn sport = " + port + " | grep -q .; do sleep 0.05; done";
            Program.run(rig.on(Host.B, List.of("timeout", "10", "sh", "-c", listening)));
            String output =
                    Program.run(rig.on(Host.A, List.of((command + " -P " + port + " " + Host.B.address()).split(" "))));
            Matcher result = RESULT.matcher(output);
            if (!result.find()) {
                throw new BenchException("fi_pingpong gave no figure: " + output);
            }
            return 2 * Double.parseDouble(result.group(1));
        } finally {
            server.destroy();
            server.onExit().join();
        }
    }

    private static String median(List<Double> values) {
        return Table.number(Table.median(values.stream().sorted().toList()));
    }
}

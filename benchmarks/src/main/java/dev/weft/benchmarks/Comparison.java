package dev.weft.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.benchmarks.scale.ScaleComparison;
import dev.weft.benchmarks.wire.WireComparison;
import dev.weft.cli.bench.BenchException;
import dev.weft.cli.bench.IdleClients;
import dev.weft.cli.bench.OneWay;
import dev.weft.cli.bench.RoundTrips;
import dev.weft.cli.bench.WorkerPair;
import dev.weft.cli.hosts.TwoHosts;
import io.nats.client.Nats;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Runs the cases in interleaved rounds, so that a change in the machine's speed falls on all of them alike. */
@Command(
        name = "benchmarks/run",
        description = "Measure Weft beside NATS. Tables go to standard output, and each round to standard error.",
        subcommands = {WireComparison.class, ScaleComparison.class},
        sortOptions = false)
public final class Comparison implements Callable<Integer> {
    private static final int MAX_ROUNDS = 100;
    private static final int IDLE_CLIENTS = 10;
    private static final Duration SPARSE_PAUSE = Duration.ofMillis(2);

    private enum Measure {
        RATE,
        LATENCY,
        SPARSE,
        IDLE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Option(names = "--cases", split = ",", paramLabel = "CASE", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<Case> cases = new ArrayList<>(List.of(Case.values()));

    @Option(names = "--measures", split = ",", paramLabel = "WHAT", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<Measure> measures = new ArrayList<>(List.of(Measure.values()));

    @Option(names = "--size", paramLabel = "BYTES", description = "Of each payload. Default: 64.")
    private int size = 64;

    @Option(names = "--rounds", paramLabel = "N", description = "Default: 5.")
    private int rounds = 5;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "The length of a one-way run; all other times follow from it. Default: 2.")
    private double seconds = 2;

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(names = "--help", usageHelp = true, description = "Show this.")
    private boolean help;

    private final List<Rig> rigs = new ArrayList<>();
    private final Results results = new Results();

    private Comparison() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Comparison()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (size < WorkerPair.MIN_SIZE
                || size > WorkerPair.MAX_SIZE
                || rounds < 1
                || rounds > MAX_ROUNDS
                || !(seconds >= 0.1 && seconds <= 60)) {
            System.err.println("Out of range. Give --size 8 to 67108864, --rounds 1 to 100 and --seconds 0.1 to 60.");
            return ExitCode.USAGE;
        }
        try {
            String heading = describeRun();
            for (Case which : EnumSet.copyOf(cases)) {
                rigs.add(new Rig(which));
                rigs.getLast().startServers();
            }
            if (measures.contains(Measure.IDLE)) {
                measureIdle();
            }
            measureRounds();
            System.out.print(heading + results.markdown());
            return ExitCode.OK;
        } catch (BenchException | TwoHosts.UnavailableException e) {
            for (Rig rig : rigs) {
                rig.servers().log().lines().forEach(line -> System.err.println(rig.which() + "| " + line));
            }
            System.err.println(e.getMessage());
            return ExitCode.SOFTWARE;
        } finally {
            rigs.forEach(Rig::close);
        }
    }

    private String describeRun() {
        boolean withNats = cases.stream().anyMatch(which -> which == which.baseline());
        return String.format(
                Locale.ROOT,
                "%,d-byte messages, medians of %d interleaved rounds, %d cores, Java %s%s.%n"
                        + "CPU time is that of servers and clients together. Sparse: %d ms before each ping.%n",
                size,
                rounds,
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("java.version"),
                withNats ? ", " + natsVersion() + " with jnats " + Nats.CLIENT_VERSION : "",
                SPARSE_PAUSE.toMillis());
    }

    private static String natsVersion() {
        try (var output = new ProcessBuilder("nats-server", "--version").start().getInputStream()) {
            return new String(output.readAllBytes(), UTF_8).strip().replace(": v", " ");
        } catch (IOException e) {
            throw new BenchException("nats-server was not found. Install it, or give --cases without NATS.", e);
        }
    }

    /** All servers are watched at once, since idle ones do not compete. */
    private void measureIdle() throws InterruptedException {
        System.err.println("Idle servers...");
        List<IdleClients> clients = new ArrayList<>();
        try {
            rigs.forEach(rig -> clients.add(new IdleClients(rig.near(), IDLE_CLIENTS)));
            Thread.sleep(time(2));
            long startNs = System.nanoTime();
            long[] before = rigs.stream().mapToLong(Rig::nearServerCpuNs).toArray();
            Thread.sleep(time(5));
            clients.forEach(IdleClients::requireConnected);
            for (int i = 0; i < before.length; i++) {
                double usedNs = rigs.get(i).nearServerCpuNs() - before[i];
                results.add(rigs.get(i).which(), Figure.IDLE_CPU, usedNs / (System.nanoTime() - startNs));
            }
        } finally {
            clients.forEach(IdleClients::close);
        }
    }

    /** Round 0 is the warm-up: not counted, and four times as long, since four JVMs compile on the same cores. */
    private void measureRounds() {
        List<Rig> order = new ArrayList<>(rigs);
        for (int round = 0; round <= rounds; round++) {
            Results into = round == 0 ? new Results() : results;
            double length = round == 0 ? 4 : 1;
            for (Rig rig : order) {
                var line = new StringBuilder();
                if (measures.contains(Measure.RATE)) {
                    line.append(measureRate(rig, time(length), into));
                }
                if (measures.contains(Measure.LATENCY)) {
                    line.append(measureLatency(rig, time(length / 2), into));
                }
                if (measures.contains(Measure.SPARSE)) {
                    line.append(measureSparse(rig, time(0.5), into));
                }
                if (!line.isEmpty()) {
                    System.err.printf("%-8s %-11s%s%n", round == 0 ? "warm-up" : "round " + round, rig.which(), line);
                }
            }
            Collections.rotate(order, 1);
        }
    }

    private String measureRate(Rig rig, Duration duration, Results into) {
        WorkerPair pair = rig.pair(size);
        long cpuNs = rig.cpuNs();
        OneWay run = pair.oneWay(time(0.2), duration);
        into.add(rig.which(), Figure.RATE, run.messagesPerSecond());
        into.add(rig.which(), Figure.RATE_CPU, (double) (rig.cpuNs() - cpuNs) / run.total());
        return "  " + Figure.RATE.show(run.messagesPerSecond()) + " M msg/s";
    }

    private String measureLatency(Rig rig, Duration duration, Results into) {
        WorkerPair pair = rig.pair(size);
        long cpuNs = rig.cpuNs();
        RoundTrips run = pair.roundTrips(time(0.1), duration, Duration.ZERO);
        into.add(rig.which(), Figure.P50, (double) run.p50Ns());
        into.add(rig.which(), Figure.P99, (double) run.p99Ns());
        into.add(rig.which(), Figure.P999, (double) run.p999Ns());
        into.add(rig.which(), Figure.TRIP_CPU, (double) (rig.cpuNs() - cpuNs) / run.total());
        return "  p50 " + Figure.P50.show((double) run.p50Ns()) + " µs";
    }

    private String measureSparse(Rig rig, Duration duration, Results into) {
        WorkerPair pair = rig.pair(size);
        long cpuNs = rig.cpuNs();
        RoundTrips run = pair.roundTrips(time(0.05), duration, SPARSE_PAUSE);
        into.add(rig.which(), Figure.SPARSE_P50, (double) run.p50Ns());
        into.add(rig.which(), Figure.SPARSE_P99, (double) run.p99Ns());
        into.add(rig.which(), Figure.SPARSE_CPU, (double) (rig.cpuNs() - cpuNs) / run.total());
        return "  sparse p50 " + Figure.P50.show((double) run.p50Ns()) + " µs";
    }

    private Duration time(double share) {
        return Duration.ofNanos(Math.round(share * seconds * 1e9));
    }
}

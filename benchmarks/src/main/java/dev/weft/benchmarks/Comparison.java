package dev.weft.benchmarks;

import dev.weft.benchmarks.peers.GoClient;
import dev.weft.benchmarks.peers.NatsPortCase;
import dev.weft.benchmarks.peers.Peer;
import dev.weft.benchmarks.scale.ScaleComparison;
import dev.weft.benchmarks.spring.SpringCase;
import dev.weft.benchmarks.streams.StreamsComparison;
import dev.weft.benchmarks.wire.IncastComparison;
import dev.weft.benchmarks.wire.OfiComparison;
import dev.weft.benchmarks.wire.WireComparison;
import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Case;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Measure;
import dev.weft.harness.bench.Plan;
import dev.weft.harness.bench.Results;
import dev.weft.harness.bench.Suite;
import dev.weft.harness.bench.WeftCase;
import dev.weft.harness.process.HarnessException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The command that measures Weft beside its peers. */
@Command(
        name = "benchmarks/run",
        description = {
            "Measure Weft beside NATS, Chronicle Queue, Redis, RSocket and bare Aeron.",
            "The report goes to standard output and to --out, and each run to standard error."
        },
        subcommands = {
            WireComparison.class,
            IncastComparison.class,
            OfiComparison.class,
            ScaleComparison.class,
            StreamsComparison.class,
            ConnectionsComparison.class
        },
        usageHelpWidth = 100,
        sortOptions = false)
public final class Comparison implements Callable<Integer> {
    private static final List<Case> CASES = Stream.<Case[]>of(
                    WeftCase.values(), SpringCase.values(), NatsPortCase.values(), Peer.values())
            .flatMap(Stream::of)
            .toList();

    private static final Set<Case> COMPARED_WHEN_LARGE = Set.of(
            WeftCase.WEFT,
            WeftCase.WEFT_OMX,
            WeftCase.WEFT_TCP,
            WeftCase.WEFT_BOTH,
            Peer.NATS,
            Peer.NATS_GO,
            Peer.NATS_ROUTED,
            Peer.NATS_ROUTED_GO,
            Peer.REDIS,
            Peer.REDIS_REMOTE);
    private static final Set<Case> WITHOUT_TARGET =
            Set.of(Peer.RSOCKET, Peer.RSOCKET_REMOTE, Peer.AERON_UDP, Peer.REDIS, Peer.REDIS_REMOTE);
    private static final Set<Case> SERVICES_ON_TWO_HOSTS =
            Set.of(WeftCase.WEFT_OMX, WeftCase.WEFT_TCP, WeftCase.WEFT_BOTH, Peer.NATS_ROUTED, Peer.NATS_ROUTED_GO);

    private final Path root = Path.of(System.getProperty("weft.root", "."));

    @Option(
            names = "--cases",
            split = ",",
            paramLabel = "CASE",
            completionCandidates = CaseNames.class,
            description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<Case> cases = new ArrayList<>();

    @Option(
            names = "--measures",
            split = ",",
            paramLabel = "WHAT",
            description = "Of ${COMPLETION-CANDIDATES}. Default: all but idle.")
    private List<Measure> measures = new ArrayList<>();

    @Option(
            names = {"--sizes", "--size"},
            split = ",",
            paramLabel = "BYTES",
            description = "Default: 64,1024,65536,1048576, or with --cases only 64.")
    private List<Integer> sizes = new ArrayList<>();

    @Mixin
    private Plan plan = new Plan();

    @Option(names = "--out", paramLabel = "DIR", description = "Default: benchmarks/target/results.")
    private Path out = root.resolve("benchmarks/target/results");

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(names = "--help", usageHelp = true, description = "Show this.")
    private boolean help;

    static final class CaseNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return CASES.stream().map(Case::toString).iterator();
        }
    }

    private Comparison() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Comparison())
                .registerConverter(Case.class, Comparison::caseNamed)
                .setExecutionExceptionHandler((error, _, _) -> {
                    if (!(error instanceof HarnessException || error instanceof IOException)) {
                        throw error;
                    }
                    System.err.println(error instanceof HarnessException ? error.getMessage() : error.toString());
                    return ExitCode.SOFTWARE;
                })
                .execute(args));
    }

    private static Case caseNamed(String name) {
        return CASES.stream()
                .filter(which -> which.toString().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> new TypeConversionException("there is no case '" + name + "'. Give some of " + CASES));
    }

    /** Ends with status 1 if a row of Weft's failed. A peer's failure is a result. */
    @Override
    public Integer call() throws IOException, InterruptedException {
        boolean everything = cases.isEmpty();
        boolean isFull = everything && measures.isEmpty() && sizes.isEmpty();
        if (everything) {
            cases = CASES;
        }
        if (sizes.isEmpty()) {
            sizes = everything ? List.of(Load.SMALL, 1 << 10, 1 << 16, 1 << 20) : List.of(Load.SMALL);
        }
        if (measures.isEmpty()) {
            measures = Stream.of(Measure.values())
                    .filter(measure -> measure != Measure.IDLE)
                    .toList();
        }
        Optional<String> mistake = plan.mistake(sizes);
        if (mistake.isPresent()) {
            System.err.println(mistake.get());
            return ExitCode.USAGE;
        }
        Files.createDirectories(out);
        long startNs = System.nanoTime();
        Map<String, Object> facts = Machine.describe(root, cases);
        buildGoClient(facts, everything);
        if (measures.contains(Measure.MIX)) {
            facts.put("seed", plan.seed());
            System.err.println("--seed " + plan.seed() + " repeats the mix of this run.");
        }
        StartUp startUp = measures.contains(Measure.START_UP)
                ? StartUp.measure(root.resolve("weft"), plan)
                : StartUp.NOT_MEASURED;
        var results = new Results();
        Consumer<String> progress = line -> System.err.printf("%4d s  %s%n", secondsSince(startNs), line);
        new Suite(plan, results, progress)
                .run(cases, plan.loads(measures, sizes), isFull ? this::roundsInFullRun : (_, _) -> plan.rounds());
        facts.put("rounds", plan.rounds());
        facts.put("warm-up", plan.warmUp() == 0 ? "none, so the figures are cold" : "until the compilers rest");
        facts.put("seconds a run", plan.seconds());
        facts.put("seconds in all", secondsSince(startNs));
        System.out.print(new Report(facts, results, startUp).writeTo(out));
        System.err.println("The report, its plots and results.json are in " + out + ".");
        boolean failed = results.rows().stream()
                .anyMatch(row -> !(row.which() instanceof Peer) && row.failure().isPresent());
        return failed ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    /** If that cannot be done, the run goes on without those cases, unless they were asked for. */
    private void buildGoClient(Map<String, Object> facts, boolean optional) {
        List<Case> others = cases.stream()
                .filter(which -> !(which instanceof Peer peer && peer.usesGo()) && which != NatsPortCase.WEFT_NATS_GO)
                .toList();
        try {
            if (!others.equals(cases)) {
                facts.put("nats.go", GoClient.build());
            }
        } catch (BenchException e) {
            if (!optional) {
                throw e;
            }
            System.err.println(e.getMessage());
            facts.put("nats.go", String.valueOf(e.getMessage()));
            cases = others;
        }
    }

    /** To keep the full run short, what no target rests on gets one round or none. */
    private int roundsInFullRun(Case which, Load load) {
        int all = plan.rounds();
        if (which instanceof NatsPortCase) {
            return Targets.SERVICES.contains(load.measure()) ? all : 0;
        }
        if (load.measure().isService() && which.onTwoHosts()) {
            boolean isRun = SERVICES_ON_TWO_HOSTS.contains(which) && load.measure() != Measure.EVENTS_VIRTUAL;
            return !isRun ? 0 : Targets.SERVICES.contains(load.measure()) ? all : 1;
        }
        if (load.equals(Targets.LARGE_FAN_OUT)) {
            return which == WeftCase.WEFT_BOTH || which == Peer.REDIS_REMOTE ? all : 0;
        }
        if (!load.countsMessages()) {
            return load.measure() == Measure.ONE_WAY && COMPARED_WHEN_LARGE.contains(which) ? all : 0;
        }
        return switch (load.measure()) {
            case EVENTS, JOBS, CALLS, MIX -> which == WeftCase.WEFT_NO_LANES ? 0 : all;
            case EVENTS_VIRTUAL -> which == WeftCase.WEFT || which instanceof Peer ? all : 0;
            case PING_PONG, ONE_WAY -> WITHOUT_TARGET.contains(which) ? 1 : all;
            case PACED, SPARSE -> which.hasSparseTarget() && which != WeftCase.WEFT_TCP ? all : 0;
            case FAN_OUT, IDLE, START_UP -> which == WeftCase.WEFT || which == Peer.NATS ? 1 : 0;
        };
    }

    private static long secondsSince(long startNs) {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNs);
    }
}

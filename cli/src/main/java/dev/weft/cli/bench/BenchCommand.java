package dev.weft.cli.bench;

import dev.weft.cli.CommandException;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Case;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Measure;
import dev.weft.harness.bench.Plan;
import dev.weft.harness.bench.Results;
import dev.weft.harness.bench.Rig;
import dev.weft.harness.bench.Row;
import dev.weft.harness.bench.Side;
import dev.weft.harness.bench.Suite;
import dev.weft.harness.bench.WeftCase;
import java.io.Console;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code bench} command. */
@Command(name = "bench", description = "Measure round trips and one-way rates between two processes.")
public final class BenchCommand implements Callable<Integer> {
    @Option(
            names = "--cases",
            split = ",",
            paramLabel = "CASE",
            description = "Of ${COMPLETION-CANDIDATES}. Default: those on one host, or with --url only weft.")
    private List<WeftCase> cases = new ArrayList<>();

    @Option(
            names = "--measures",
            split = ",",
            paramLabel = "WHAT",
            description = "Of events, jobs, calls, events-virtual, mix, ping-pong, paced, sparse, one-way, fan-out,"
                    + " idle. Default: ping-pong, one-way.")
    private List<Measure> measures = new ArrayList<>(List.of(Measure.PING_PONG, Measure.ONE_WAY));

    @Option(
            names = {"--sizes", "--size"},
            split = ",",
            paramLabel = "BYTES",
            description = "Of each payload, from 8. Default: 64.")
    private List<Integer> sizes = new ArrayList<>(List.of(Load.SMALL));

    @Mixin
    private Plan plan = new Plan();

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "Load this broker to its limit. Default: brokers of its own, whatever WEFT_URL says.")
    private @Nullable String url;

    @Option(names = "--far-url", paramLabel = "URL", description = "The receiver's broker. Default: the same.")
    private @Nullable String farUrl;

    @Option(names = "--json", description = "Write one JSON object, with times in nanoseconds.")
    private boolean json;

    /** One of Weft's rows on brokers that are already running. */
    private record Given(WeftCase client, String near, String far) implements Case {
        @Override
        public String title() {
            return client.title();
        }

        @Override
        public String fullTitle() {
            return title();
        }

        @Override
        public boolean onTwoHosts() {
            return false;
        }

        @Override
        public boolean takes(Load load) {
            return client.takes(load);
        }

        @Override
        public boolean hasSparseTarget() {
            return client.hasSparseTarget();
        }

        @Override
        public List<Side> deploy(Rig rig) {
            return List.of(client.side(List.of(), near), client.side(List.of(), far));
        }

        @Override
        public String toString() {
            return client.toString();
        }
    }

    BenchCommand() {}

    @Override
    public Integer call() throws InterruptedException {
        validate();
        var results = new Results();
        boolean watched = Optional.ofNullable(System.console())
                .filter(Console::isTerminal)
                .isPresent();
        var suite = new Suite(plan, results, watched ? System.err::println : _ -> {});
        List<Load> loads = plan.loads(measures, sizes);
        if (url == null) {
            List<WeftCase> local = List.of(WeftCase.values()).stream()
                    .filter(which -> !which.onTwoHosts())
                    .toList();
            suite.run(cases.isEmpty() ? local : cases, loads, (_, _) -> plan.rounds());
        } else {
            // One after another, since a broker that runs on would take a stopped client on a network for dead.
            for (WeftCase client : cases.isEmpty()
                    ? List.of(WeftCase.WEFT)
                    : cases.stream().distinct().toList()) {
                var given = new Given(client, url, Objects.requireNonNullElse(farUrl, url));
                suite.run(List.of(given), loads, (_, _) -> plan.rounds());
            }
        }
        report(results);
        return ExitCode.OK;
    }

    private void report(Results results) {
        if (results.rows().isEmpty()) {
            throw CommandException.usage(
                    "These cases have no row for these measures. Leave out --cases or --measures.");
        }
        if (json) {
            System.out.println(Results.json(Map.of("rows", results.data())));
        } else if (results.rows().stream().anyMatch(row -> row.failure().isEmpty())) {
            results.loads().forEach(load -> System.out.println(results.table(load)));
        }
        for (Row row : results.rows()) {
            if (row.failure().isPresent()) {
                String line = row.which() + ", " + row.load().measure() + ": "
                        + row.failure().get();
                throw CommandException.failure(line, new BenchException(line));
            }
        }
    }

    private void validate() {
        plan.mistake(sizes).ifPresent(mistake -> {
            throw CommandException.usage(mistake);
        });
        if (measures.contains(Measure.START_UP)) {
            throw CommandException.usage("Start-up is not measured here. Use benchmarks/run --measures start-up.");
        }
        if (url == null && farUrl != null) {
            throw CommandException.usage("--far-url names one side only. Give the sender's broker with --url.");
        }
        if (url != null && cases.stream().anyMatch(WeftCase::onTwoHosts)) {
            throw CommandException.usage(
                    "The cases on two hosts, like weft-omx, start their own brokers. Leave out them or --url.");
        }
        requireUrls(url);
        requireUrls(farUrl);
    }

    private static void requireUrls(@Nullable String urls) {
        try {
            if (urls != null) {
                List.of(urls.split(",", -1)).forEach(FabricUrl::parse);
            }
        } catch (FabricException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
    }
}

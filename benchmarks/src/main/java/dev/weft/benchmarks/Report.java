package dev.weft.benchmarks;

import dev.weft.benchmarks.peers.Peer;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Measure;
import dev.weft.harness.bench.Results;
import dev.weft.harness.bench.Row;
import dev.weft.harness.bench.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The files of a run: {@code report.md}, {@code results.json} and a plot for each load. */
final class Report {
    private final Map<String, Object> facts;
    private final Results results;
    private final Targets targets;

    Report(Map<String, Object> facts, Results results, StartUp startUp) {
        this.facts = facts;
        this.results = results;
        this.targets = new Targets(results, startUp);
    }

    /** Returns the Markdown. */
    String writeTo(Path directory) throws IOException {
        var text = new StringBuilder("# Weft beside its peers\n\n## Targets\n\n");
        text.append(
                "Events, jobs and calls have 300 bytes, two headers and 1,000 subjects. Other messages have 64 bytes");
        text.append(" unless a size is given. Ratios are within this run.\n\n").append(nats());
        text.append(Target.table(targets.all()));
        section(text, "Where a peer wins", new PeerWins(results).table(), "In no case that was run.");
        section(text, "Runs that failed", failures(), "None: every message came once and intact.");
        text.append("\n## Figures\n");
        for (Load load : results.loads()) {
            text.append('\n').append(results.table(load));
            if (load.measure() != Measure.IDLE) {
                String name = load.measure() + "-" + load.size() + ".svg";
                Files.writeString(directory.resolve(name), new Plot(load, results.rows(load)).toString());
                text.append("\n![")
                        .append(load.title())
                        .append("](")
                        .append(name)
                        .append(")\n");
            }
        }
        text.append("\n## Machine and versions\n\n");
        facts.forEach((name, value) ->
                text.append("- ").append(name).append(": ").append(value).append('\n'));
        Files.writeString(directory.resolve("report.md"), text);
        Files.writeString(directory.resolve("results.json"), Results.json(data()) + "\n");
        return text.toString();
    }

    private String nats() {
        if (!facts.containsKey("nats-server")) {
            return "";
        }
        String clients = results.rows().stream().anyMatch(row -> row.which() instanceof Peer peer && peer.usesGo())
                ? "the better of its Java and Go clients where both have a row"
                : "its Java client only. **Its Go client, which is often faster, was not measured**";
        return "NATS is nats-server " + facts.get("nats-server") + ", with " + clients + ".\n\n";
    }

    private static void section(StringBuilder text, String heading, Table table, String ifEmpty) {
        text.append("\n## ").append(heading).append("\n\n").append(table.isEmpty() ? ifEmpty + "\n" : table);
    }

    private Table failures() {
        var table = Table.ofText("Case", "Load", "What happened");
        for (Row row : results.rows()) {
            row.failure()
                    .ifPresent(reason -> table.add(
                            row.which().fullTitle(), List.of(row.load().title(), reason)));
        }
        return table;
    }

    private Map<String, Object> data() {
        Map<String, Object> data = new LinkedHashMap<>();
        data.put("run", facts);
        data.put("targets", targets.all().stream().map(Report::data).toList());
        data.put("rows", results.data());
        return data;
    }

    private static Map<String, @Nullable Object> data(Target target) {
        Map<String, @Nullable Object> data = new LinkedHashMap<>();
        data.put("case", target.what());
        data.put("figure", target.figure());
        data.put("target", target.aim());
        data.put("measured", Results.rounded(target.measured()));
        data.put("verdict", target.verdict());
        return data;
    }
}

package dev.weft.benchmarks;

import dev.weft.benchmarks.peers.Peer;
import dev.weft.harness.bench.Case;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Measure;
import dev.weft.harness.bench.Results;
import dev.weft.harness.bench.Row;
import dev.weft.harness.bench.Table;
import dev.weft.harness.bench.WeftCase;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Every figure in which a peer is ahead of Weft with its defaults: over Open-MX, where there are two hosts. */
final class PeerWins {
    private final Table table = Table.ofText("Load", "Weft", "Peers that are ahead", "Weft's best row");

    /** Something to compare rows by. */
    private record Figure(String name, String unit, ToDoubleFunction<Row> value, boolean lessIsBetter) {
        /** The better row comes first. */
        Comparator<Row> order() {
            return Comparator.comparingDouble(row -> (lessIsBetter ? 1 : -1) * value.applyAsDouble(row));
        }

        String of(Row row) {
            return Table.number(value.applyAsDouble(row)) + " " + unit;
        }
    }

    PeerWins(Results results) {
        for (Load load : results.loads()) {
            for (Case usual : List.of(WeftCase.WEFT, WeftCase.WEFT_OMX)) {
                List<Row> rows = results.rows(load).stream()
                        .filter(row -> row.failure().isEmpty() && row.which().onTwoHosts() == usual.onTwoHosts())
                        .toList();
                results.find(usual, load).ifPresent(weft -> figures(load).forEach(figure -> add(weft, rows, figure)));
            }
        }
    }

    Table table() {
        return table;
    }

    private static List<Figure> figures(Load load) {
        if (load.measure().isTrip()) {
            return List.of(
                    new Figure("p50", "µs", row -> row.p50Ns() / 1e3, true),
                    new Figure("p99", "µs", row -> row.p99Ns() / 1e3, true));
        }
        if (load.measure().isService()) {
            return List.of(new Figure("rate", "msg/s", Row::perSecond, false));
        }
        return load.measure() == Measure.IDLE
                ? List.of()
                : List.of(new Figure("rate", "MB/s", row -> row.perSecond() * load.size() / 1e6, false));
    }

    /** A row of Weft's that failed is behind every peer. */
    private void add(Row weft, List<Row> rows, Figure figure) {
        List<Row> sorted = rows.stream().sorted(figure.order()).toList();
        String ahead = sorted.stream()
                .filter(row -> row.which() instanceof Peer && figure.order().compare(row, weft) < 0)
                .map(row -> row.which().title() + ": " + figure.of(row))
                .collect(Collectors.joining("; "));
        if (!ahead.isEmpty()) {
            String best = sorted.stream()
                    .filter(row -> row.which() instanceof WeftCase)
                    .findFirst()
                    .map(row -> row.equals(weft) ? "" : row.which().title() + ": " + figure.of(row))
                    .orElse("");
            String where = weft.which().onTwoHosts() ? ", two hosts, " : ", one host, ";
            table.add(
                    weft.load().title() + where + figure.name(),
                    List.of(weft.failure().isPresent() ? "failed" : figure.of(weft), ahead, best));
        }
    }
}

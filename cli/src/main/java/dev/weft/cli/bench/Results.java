package dev.weft.cli.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The rows of a benchmark, as tables and as data. */
public final class Results {
    private static final String CPU = "% of a core: sender, servers, receiver";

    private final List<Row> rows = new ArrayList<>();

    /** Adds it if it is new. */
    public Row row(Case which, Load load) {
        return find(which, load).orElseGet(() -> {
            rows.add(new Row(which, load));
            return rows.getLast();
        });
    }

    public Optional<Row> find(Case which, Load load) {
        return rows(load).stream().filter(row -> row.which().equals(which)).findFirst();
    }

    public List<Row> rows() {
        return List.copyOf(rows);
    }

    public List<Row> rows(Load load) {
        return rows.stream().filter(row -> row.load().equals(load)).toList();
    }

    public List<Load> loads() {
        return rows.stream()
                .map(Row::load)
                .distinct()
                .sorted(Comparator.comparing(Load::measure).thenComparingInt(Load::size))
                .toList();
    }

    public Table table(Load load) {
        List<String> headings = new ArrayList<>(List.of(CPU, "JIT, %"));
        if (load.measure().isTrip()) {
            headings.addAll(0, List.of("p50, µs", "Range of rounds", "p99", "p99.9", "Trips", "CPU a trip, µs"));
        } else if (load.measure() != Measure.IDLE) {
            headings.addAll(0, List.of("msg/s", "Range of rounds", "MB/s", "CPU a message, ns"));
        }
        var table = new Table(load.title(), headings);
        for (Row row : rows(load)) {
            table.add(row.which().fullTitle(), row.failure().isPresent() ? List.of("failed") : cells(row));
        }
        return table;
    }

    /** Maps and lists for {@link JsonText}. Times are in nanoseconds. */
    public List<Map<String, Object>> data() {
        return rows.stream().map(Results::data).toList();
    }

    private static List<String> cells(Row row) {
        List<String> cells = new ArrayList<>();
        if (row.load().measure().isTrip()) {
            cells.add(Table.number(row.p50Ns() / 1e3));
            cells.add(range(row, sample -> sample.percentileNs(50) / 1e3));
            cells.add(Table.number(row.p99Ns() / 1e3));
            cells.add(Table.number(row.p999Ns() / 1e3));
            cells.add(String.format(Locale.ROOT, "%,d", row.count()));
            cells.add(Table.number(row.median(Sample::cpuNsPerMessage) / 1e3));
        } else if (row.load().measure() != Measure.IDLE) {
            cells.add(Table.number(row.perSecond()));
            cells.add(range(row, Sample::perSecond));
            cells.add(Table.number(row.perSecond() * row.load().size() / 1e6));
            cells.add(Table.number(row.median(Sample::cpuNsPerMessage)));
        }
        cells.add(row.cpuShares().values().stream()
                .map(share -> Table.number(100 * share))
                .collect(Collectors.joining(", ")));
        cells.add(Table.number(100 * row.median(Sample::compilerShare)));
        return cells;
    }

    private static String range(Row row, ToDoubleFunction<Sample> figure) {
        List<Double> sorted = row.sorted(figure);
        return sorted.size() < 2
                ? "one round"
                : Table.number(sorted.getFirst()) + " to " + Table.number(sorted.getLast());
    }

    private static Map<String, Object> data(Row row) {
        Map<String, Object> data = new LinkedHashMap<>();
        data.put("case", row.which().toString());
        data.put("measure", row.load().measure().toString());
        data.put("size", row.load().size());
        if (row.failure().isPresent()) {
            data.put("failure", row.failure().get());
            return data;
        }
        data.put("count", row.count());
        data.put("perSecond", row.perSecond());
        if (row.load().measure().isTrip()) {
            data.put("p50Ns", row.p50Ns());
            data.put("p99Ns", row.p99Ns());
            data.put("p999Ns", row.p999Ns());
            data.put("p50NsOfRounds", row.sorted(sample -> sample.percentileNs(50)));
        } else {
            data.put("perSecondOfRounds", row.sorted(Sample::perSecond));
        }
        data.put("cpuNsPerMessage", row.median(Sample::cpuNsPerMessage));
        data.put("cpuShares", row.cpuShares());
        data.put("compilerShare", row.median(Sample::compilerShare));
        data.put("brokerBytesPerMessage", row.median(Sample::brokerBytesPerMessage));
        return data;
    }
}

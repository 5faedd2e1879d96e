package dev.weft.harness.bench;

import com.grack.nanojson.JsonWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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

    /** Maps and lists for {@link #json}. Times are in nanoseconds. */
    public List<Map<String, @Nullable Object>> data() {
        return rows.stream().map(Results::data).toList();
    }

    /** With a line for each object that begins with its case. */
    public static String json(Map<String, ?> data) {
        return JsonWriter.string(data).replace("{\"case\":", "\n{\"case\":");
    }

    /** For JSON, where a figure that is not known, NaN, becomes null. */
    public static @Nullable Number rounded(double figure) {
        return Double.isFinite(figure)
                ? BigDecimal.valueOf(figure).setScale(figure >= 100 ? 0 : 4, RoundingMode.HALF_UP)
                : null;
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

    private static Map<String, @Nullable Object> data(Row row) {
        Map<String, @Nullable Object> data = new LinkedHashMap<>();
        data.put("case", row.which().toString());
        data.put("measure", row.load().measure().toString());
        data.put("size", row.load().size());
        if (row.failure().isPresent()) {
            data.put("failure", row.failure().get());
            return data;
        }
        data.put("count", row.count());
        data.put("perSecond", rounded(row.perSecond()));
        if (row.load().measure().isTrip()) {
            data.put("p50Ns", rounded(row.p50Ns()));
            data.put("p99Ns", rounded(row.p99Ns()));
            data.put("p999Ns", rounded(row.p999Ns()));
            data.put(
                    "p50NsOfRounds",
                    row.sorted(sample -> sample.percentileNs(50)).stream()
                            .map(Results::rounded)
                            .toList());
        } else {
            data.put(
                    "perSecondOfRounds",
                    row.sorted(Sample::perSecond).stream().map(Results::rounded).toList());
        }
        data.put("cpuNsPerMessage", rounded(row.median(Sample::cpuNsPerMessage)));
        Map<String, @Nullable Number> shares = new LinkedHashMap<>();
        row.cpuShares().forEach((process, share) -> shares.put(process, rounded(share)));
        data.put("cpuShares", shares);
        data.put("compilerShare", rounded(row.median(Sample::compilerShare)));
        data.put("brokerBytesPerMessage", rounded(row.median(Sample::brokerBytesPerMessage)));
        return data;
    }
}

package dev.weft.benchmarks;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The samples of all rounds, and the Markdown tables of their medians. */
final class Results {
    /** The first figure of each table is the one that is compared. */
    private static final List<List<Figure>> TABLES = List.of(
            List.of(Figure.RATE, Figure.RATE_CPU),
            List.of(Figure.P50, Figure.P99, Figure.P999, Figure.TRIP_CPU),
            List.of(Figure.SPARSE_P50, Figure.SPARSE_P99, Figure.SPARSE_CPU),
            List.of(Figure.IDLE_CPU));

    private final Map<Figure, Map<Case, List<Double>>> samples = new EnumMap<>(Figure.class);

    void add(Case which, Figure figure, double value) {
        samples.computeIfAbsent(figure, _ -> new EnumMap<>(Case.class))
                .computeIfAbsent(which, _ -> new ArrayList<>())
                .add(value);
    }

    String markdown() {
        var out = new StringBuilder();
        for (List<Figure> columns : TABLES) {
            if (samples.containsKey(columns.getFirst())) {
                out.append('\n').append(table(columns));
            }
        }
        return out.toString();
    }

    private Table table(List<Figure> columns) {
        Figure main = columns.getFirst();
        boolean compared = main != Figure.IDLE_CPU;
        List<String> headings =
                new ArrayList<>(columns.stream().map(Figure::heading).toList());
        if (compared) {
            headings.addAll(1, List.of("Range of rounds", "Times as fast as NATS"));
        }
        var table = new Table("Case", headings);
        for (Case which : Case.values()) {
            List<Double> values = sorted(which, main);
            if (values.isEmpty()) {
                continue;
            }
            List<String> cells = new ArrayList<>();
            columns.forEach(figure -> cells.add(figure.show(Table.median(sorted(which, figure)))));
            if (compared) {
                String range = main.show(values.getFirst()) + " to " + main.show(values.getLast());
                cells.addAll(1, List.of(range, ratio(which, main)));
            }
            table.add(which.title(), cells);
        }
        return table;
    }

    private String ratio(Case which, Figure figure) {
        List<Double> baseline = sorted(which.baseline(), figure);
        if (which == which.baseline() || baseline.isEmpty()) {
            return "";
        }
        double ratio = Table.median(sorted(which, figure)) / Table.median(baseline);
        return String.format(Locale.ROOT, "%.2f", figure == Figure.RATE ? ratio : 1 / ratio);
    }

    private List<Double> sorted(Case which, Figure figure) {
        return samples.getOrDefault(figure, Map.of()).getOrDefault(which, List.of()).stream()
                .sorted()
                .toList();
    }
}

package dev.weft.benchmarks.streams;

import dev.weft.harness.bench.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The rounds' figures, by row and column. */
final class Figures {
    private final Map<List<Object>, List<Double>> rounds = new HashMap<>();

    void add(Object row, Object column, double figure) {
        System.err.printf(Locale.ROOT, "%s %s %,.0f%n", row, column, figure);
        rounds.computeIfAbsent(List.of(row, column), _ -> new ArrayList<>()).add(figure);
    }

    /** NaN if it was not measured. */
    double median(Object row, Object column) {
        return Table.median(sorted(row, column));
    }

    String range(Object row, Object column) {
        List<Double> sorted = sorted(row, column);
        return sorted.getFirst().isNaN()
                ? ""
                : Table.number(sorted.getFirst()) + " to " + Table.number(sorted.getLast());
    }

    private List<Double> sorted(Object row, Object column) {
        return rounds.getOrDefault(List.of(row, column), List.of(Double.NaN)).stream()
                .sorted()
                .toList();
    }
}

package dev.weft.cli.bench;

import dev.weft.cli.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Markdown table whose columns line up, so that it reads in a terminal too. */
public final class Table {
    private final Columns columns = new Columns();
    private final boolean figures;
    private boolean empty = true;

    /** A table of figures, with a title in the first column of each row. */
    public Table(String corner, List<String> headings) {
        this(true, corner, headings);
    }

    private Table(boolean figures, String corner, List<String> headings) {
        this.figures = figures;
        // The rule under a heading needs three characters.
        columns.text(escaped("%-3s".formatted(corner)));
        for (String heading : headings) {
            if (figures) {
                columns.figures(escaped("%3s".formatted(heading)));
            } else {
                columns.text(escaped("%-3s".formatted(heading)));
            }
        }
    }

    /** A table whose cells are set to the left. */
    public static Table ofText(String corner, String... headings) {
        return new Table(false, corner, List.of(headings));
    }

    public static double median(List<Double> sorted) {
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }

    /** With three digits or so, and empty for NaN. */
    public static String number(double value) {
        String layout = value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f";
        return Double.isFinite(value) ? String.format(Locale.ROOT, layout, value) : "";
    }

    /** Cells that are missing at the end stay empty. */
    public void add(String title, List<String> cells) {
        columns.add(Stream.concat(Stream.of(title), cells.stream())
                .map(Table::escaped)
                .toArray(String[]::new));
        empty = false;
    }

    public boolean isEmpty() {
        return empty;
    }

    @Override
    public String toString() {
        List<List<String>> rows = new ArrayList<>(columns.padded());
        List<String> rule = new ArrayList<>();
        for (String heading : rows.getFirst()) {
            rule.add("-".repeat(heading.length() - 1) + (figures && !rule.isEmpty() ? ":" : "-"));
        }
        rows.add(1, rule);
        return rows.stream().map(row -> "| " + String.join(" | ", row) + " |\n").collect(Collectors.joining());
    }

    private static String escaped(String cell) {
        return cell.replace("|", "\\|");
    }
}

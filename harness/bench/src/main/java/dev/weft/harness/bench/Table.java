package dev.weft.harness.bench;

import dev.weft.fabric.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Markdown table whose columns line up, so that it reads in a terminal too. */
public final class Table {
    /** A longer cell pushes the rest of its own row aside, and does not widen the column for all. */
    private static final int MAX_PADDED = 80;

    /** The rule under a heading needs three characters. */
    private static final int MIN_PADDED = 3;

    private final List<List<String>> rows = new ArrayList<>();
    private final boolean figures;

    /** A table of figures, with a title in the first column of each row. */
    public Table(String corner, List<String> headings) {
        this(true, corner, headings);
    }

    private Table(boolean figures, String corner, List<String> headings) {
        this.figures = figures;
        add(corner, headings);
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
        rows.add(Stream.concat(Stream.of(title), cells.stream())
                .map(cell -> Text.printable(cell).replace("|", "\\|"))
                .toList());
    }

    public boolean isEmpty() {
        return rows.size() == 1;
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>(
                rows.stream().map(row -> line(column -> padded(row, column))).toList());
        lines.add(1, line(column -> "-".repeat(width(column) - 1) + (isFigure(column) ? ":" : "-")));
        return String.join("", lines);
    }

    private String line(IntFunction<String> cell) {
        return IntStream.range(0, rows.getFirst().size())
                .mapToObj(cell)
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private String padded(List<String> row, int column) {
        String padding =
                " ".repeat(Math.max(0, width(column) - cell(row, column).length()));
        return isFigure(column) ? padding + cell(row, column) : cell(row, column) + padding;
    }

    private int width(int column) {
        int widest =
                rows.stream().mapToInt(row -> cell(row, column).length()).max().orElseThrow();
        return Math.clamp(widest, MIN_PADDED, MAX_PADDED);
    }

    private boolean isFigure(int column) {
        return figures && column > 0;
    }

    private static String cell(List<String> row, int column) {
        return column < row.size() ? row.get(column) : "";
    }
}

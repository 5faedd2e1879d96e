package dev.weft.cli.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A Markdown table whose columns line up, so that it reads in a terminal too. */
public final class Table {
    private static final int MAX_PADDED = 60;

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
        List<String> row = new ArrayList<>(cells);
        row.addFirst(title);
        row.replaceAll(cell -> cell.replace("|", "\\|"));
        while (!rows.isEmpty() && row.size() < rows.getFirst().size()) {
            row.add("");
        }
        rows.add(row);
    }

    public boolean isEmpty() {
        return rows.size() == 1;
    }

    @Override
    public String toString() {
        List<StringBuilder> lines =
                rows.stream().map(_ -> new StringBuilder("|")).toList();
        var rule = new StringBuilder("|");
        for (int column = 0; column < rows.getFirst().size(); column++) {
            boolean right = figures && column > 0;
            int width = width(column);
            rule.append(' ').repeat('-', width - 1).append(right ? ": |" : "- |");
            for (int i = 0; i < rows.size(); i++) {
                String cell = rows.get(i).get(column);
                String padding = " ".repeat(Math.max(0, width - cell.length()));
                lines.get(i)
                        .append(' ')
                        .append(right ? padding + cell : cell + padding)
                        .append(" |");
            }
        }
        lines.getFirst().append('\n').append(rule);
        return String.join("\n", lines) + "\n";
    }

    private int width(int column) {
        int longest =
                rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0);
        return Math.clamp(longest, 3, MAX_PADDED);
    }
}

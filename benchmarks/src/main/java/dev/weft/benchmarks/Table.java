package dev.weft.benchmarks;

import java.util.Collections;
import java.util.List;

/** A Markdown table of figures, with a title in the first column of each row. */
public final class Table {
    private final StringBuilder text = new StringBuilder();

    public Table(String corner, List<String> headings) {
        add(corner, headings);
        add("---", Collections.nCopies(headings.size(), "---:"));
    }

    public static double median(List<Double> sorted) {
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }

    public void add(String title, List<String> cells) {
        text.append("| ")
                .append(title)
                .append(" | ")
                .append(String.join(" | ", cells))
                .append(" |\n");
    }

    @Override
    public String toString() {
        return text.toString();
    }
}

package dev.weft.cli.inspect;

import dev.weft.cli.Columns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** A table of {@code weft top}, which shows as many of its first rows as it has room for. */
final class Section {
    /** An empty line and the headings. */
    private static final int OVERHEAD = 2;

    private final String title;
    private final UnaryOperator<Columns> otherColumns;
    private final List<Row> rows = new ArrayList<>();
    private int room;

    private record Row(Line.Style style, List<String> cells) {}

    /** @param title the heading of the first column */
    Section(String title, UnaryOperator<Columns> otherColumns) {
        this.title = title;
        this.otherColumns = otherColumns;
    }

    void add(Line.Style style, String... cells) {
        rows.add(new Row(style, List.of(cells)));
    }

    /** Moves faults and warnings to the top, where they are the last to be left out. */
    Section worstFirst() {
        rows.sort(Comparator.comparing((Row row) -> row.style != Line.Style.FAULT)
                .thenComparing(row -> row.style != Line.Style.WARNING));
        return this;
    }

    /** Gives each a row in turn, until they have taken all the lines. They can be laid out once only. */
    static List<Line> layOut(List<Section> sections, int width, int height) {
        int left = height;
        for (int round = 0; round < height; round++) {
            for (Section section : sections) {
                int cost = section.room == 0 ? OVERHEAD + 1 : 1;
                if (section.room < section.rows.size() && cost <= left) {
                    section.room++;
                    left -= cost;
                }
            }
        }
        return sections.stream()
                .filter(section -> section.room > 0)
                .flatMap(section -> section.lines(width).stream())
                .toList();
    }

    private List<Line> lines(int width) {
        List<Row> shown = rows.subList(0, room);
        String part = room < rows.size() ? " " + room + "/" + rows.size() : "";
        Columns columns = otherColumns.apply(new Columns().text(title + part));
        shown.forEach(row -> columns.add(row.cells.toArray(String[]::new)));
        List<String> text = columns.lines(width);
        List<Line> lines = new ArrayList<>(List.of(Line.EMPTY, new Line(text.getFirst(), Line.Style.HEADING)));
        for (int i = 0; i < shown.size(); i++) {
            lines.add(new Line(text.get(i + 1), shown.get(i).style));
        }
        return lines;
    }
}

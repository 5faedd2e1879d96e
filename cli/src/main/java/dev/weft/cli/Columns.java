package dev.weft.cli;

import dev.weft.fabric.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jline.utils.WCWidth;

/** Lines up the cells of a table. Whatever a cell holds stays text on one line. */
public final class Columns {
    /** A longer cell pushes the rest of its own row aside, and does not widen the column for all. */
    private static final int MAX_PADDED = 60;

    private static final int MIN_CUT = 12;
    private static final int LEFT_OUT = -1;
    private static final String GAP = "  ";

    private final List<Boolean> isFigure = new ArrayList<>();
    private final List<String> headings = new ArrayList<>();
    private final List<List<String>> rows = new ArrayList<>(List.of(headings));

    /** Adds columns that are set to the left. */
    public Columns text(String... titles) {
        return columns(false, titles);
    }

    /** Adds columns that are set to the right, and never cut short. */
    public Columns figures(String... titles) {
        return columns(true, titles);
    }

    /** Adds a row. Cells that are missing at its end stay empty. */
    public void add(String... cells) {
        rows.add(IntStream.range(0, headings.size())
                .mapToObj(column -> column < cells.length ? Text.printable(cells[column]) : "")
                .toList());
    }

    /** The headings and then each row. To make them fit, the widest text is cut short, and then the last figures go. */
    public List<String> lines(int width) {
        int[] widths = widths(width);
        int excess = Arrays.stream(widths).sum() + GAP.length() * (widths.length - 1) - width;
        int cuttable =
                texts().map(column -> Math.max(0, widths[column] - MIN_CUT)).sum();
        for (int column = widths.length - 1; column >= 0 && excess > cuttable; column--) {
            if (isFigure.get(column)) {
                excess -= widths[column] + GAP.length();
                widths[column] = LEFT_OUT;
            }
        }
        for (int i = 0; i < Math.min(excess, cuttable); i++) {
            widths[
                    texts().reduce((one, other) -> widths[one] > widths[other] ? one : other)
                            .orElseThrow()]--;
        }
        return padded(widths, true).stream().map(row -> cut(line(row), width)).toList();
    }

    /** The whole table, with nothing cut short. */
    @Override
    public String toString() {
        return String.join(
                        "\n",
                        padded(widths(MAX_PADDED), false).stream()
                                .map(Columns::line)
                                .toList()) + "\n";
    }

    /** The printable text, ending in an ellipsis if it would take more of a terminal's columns than these. */
    public static String cut(String text, int width) {
        if (width(text) <= width) {
            return text;
        }
        int end = 0;
        for (int used = width(text.codePointAt(0)); used < width; used += width(text.codePointAt(end))) {
            end = text.offsetByCodePoints(end, 1);
        }
        return text.substring(0, end) + "…";
    }

    private Columns columns(boolean figures, String... titles) {
        for (String title : titles) {
            isFigure.add(figures);
            headings.add(title);
        }
        return this;
    }

    private IntStream texts() {
        return IntStream.range(0, headings.size()).filter(column -> !isFigure.get(column));
    }

    private int[] widths(int most) {
        int[] widths = new int[headings.size()];
        for (List<String> row : rows) {
            Arrays.setAll(widths, column -> Math.max(widths[column], Math.min(most, width(row.get(column)))));
        }
        return widths;
    }

    private List<List<String>> padded(int[] widths, boolean cutting) {
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .filter(column -> widths[column] != LEFT_OUT)
                        .mapToObj(column -> {
                            String cell = cutting ? cut(row.get(column), widths[column]) : row.get(column);
                            String padding = " ".repeat(Math.max(0, widths[column] - width(cell)));
                            return isFigure.get(column) ? padding + cell : cell + padding;
                        })
                        .toList())
                .toList();
    }

    private static String line(List<String> cells) {
        return String.join(GAP, cells).stripTrailing();
    }

    private static int width(String text) {
        return text.codePoints().map(Columns::width).sum();
    }

    /** The library's tables take time to load, and most text has no need of them. */
    private static int width(int codePoint) {
        return codePoint <= 0xff ? 1 : Math.max(0, WCWidth.wcwidth(codePoint));
    }
}

package dev.weft.benchmarks;

import dev.weft.benchmarks.peers.Peer;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Row;
import dev.weft.harness.bench.Table;
import java.util.List;
import java.util.Locale;

/** The rows of one load as an SVG picture on a logarithmic axis: a bar for the rate or for p50, and marks for the tail. */
final class Plot {
    private static final int WIDTH = 900;
    private static final int LEFT = 340;
    private static final int RIGHT = 790;
    private static final int TOP = 56;
    private static final int STEP = 24;
    private static final String WEFT = "#1f6fb5";
    private static final String PEER = "#9a9a9a";

    private final StringBuilder svg = new StringBuilder();
    private final boolean trips;
    private final int lowestDecade;
    private final int highestDecade;

    Plot(Load load, List<Row> rows) {
        trips = load.measure().isTrip();
        double[] all = rows.stream()
                .flatMap(row -> values(row).stream())
                .mapToDouble(Math::log10)
                .filter(Double::isFinite)
                .sorted()
                .toArray();
        lowestDecade = all.length == 0 ? 0 : (int) Math.floor(all[0] - 0.1);
        highestDecade = all.length == 0 ? 1 : (int) Math.ceil(all[all.length - 1]);
        int bottom = TOP + STEP * rows.size();
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                WIDTH, bottom + 30);
        add("<rect width='100%%' height='100%%' fill='white'/>");
        add("<text x='12' y='22' font-size='15' font-weight='bold'>%s</text>", load.title());
        String key = trips
                ? "Round trip in µs, less is better. Bar and figure: p50. Dot: p99. Ring: p99.9."
                : (load.countsMessages() ? "Thousands of messages" : "MB") + " a second, more is better.";
        add("<text x='12' y='41' fill='#555'>%s The axis is logarithmic.</text>", key);
        for (int decade = lowestDecade; decade <= highestDecade; decade++) {
            double x = x(Math.pow(10, decade));
            String label = String.format(Locale.ROOT, "%,." + Math.max(0, -decade) + "f", Math.pow(10, decade));
            add("<path d='M%.1f %dV%d' stroke='#ddd'/>", x, TOP, bottom);
            add("<text x='%.1f' y='%d' text-anchor='middle' fill='#555'>%s</text>", x, bottom + 16, label);
        }
        for (int i = 0; i < rows.size(); i++) {
            addRow(rows.get(i), TOP + STEP * i + STEP / 2);
        }
        add("</svg>");
    }

    private void addRow(Row row, int y) {
        List<Double> values = values(row);
        String colour = row.which() instanceof Peer ? PEER : WEFT;
        String figure = row.failure().isPresent() ? "failed" : Table.number(values.getFirst());
        add(
                "<text x='%d' y='%d' text-anchor='end'>%s</text>",
                LEFT - 8, y + 4, row.which().fullTitle());
        add("<text x='%d' y='%d' text-anchor='end'>%s</text>", WIDTH - 30, y + 4, figure);
        for (int i = 0; i < values.size() && Double.isFinite(values.get(i)); i++) {
            double x = x(values.get(i));
            if (i == 0) {
                add("<path d='M%d %dH%.1f' stroke='%s' stroke-width='14'/>", LEFT, y, x, colour);
            } else {
                add("<circle cx='%.1f' cy='%d' r='4' stroke='%s' fill='%s'/>", x, y, colour, i == 1 ? colour : "none");
            }
        }
    }

    private List<Double> values(Row row) {
        return trips
                ? List.of(row.p50Ns() / 1e3, row.p99Ns() / 1e3, row.p999Ns() / 1e3)
                : List.of(
                        row.load().countsMessages()
                                ? row.perSecond() / 1e3
                                : row.perSecond() * row.load().size() / 1e6);
    }

    private double x(double value) {
        return LEFT + (RIGHT - LEFT) * (Math.log10(value) - lowestDecade) / (highestDecade - lowestDecade);
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not on the class path
    private void add(String layout, Object... values) {
        svg.append(String.format(Locale.ROOT, layout, values)).append('\n');
    }

    @Override
    public String toString() {
        return svg.toString();
    }
}

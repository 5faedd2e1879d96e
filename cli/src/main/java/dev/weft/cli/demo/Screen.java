package dev.weft.cli.demo;

import java.io.PrintStream;
import java.util.Locale;

/** The demo's output: plain lines of at most 80 columns, with colour on a terminal. */
final class Screen {
    private final PrintStream out;
    private final boolean coloured;

    /** Nobody reads the output any more. */
    static final class ClosedException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    Screen(PrintStream out, boolean coloured) {
        this.out = out;
        this.coloured = coloured;
    }

    void title(String text) {
        line(styled("1", text));
    }

    void heading(String text) {
        line("");
        title(text);
    }

    void note(String text) {
        line(styled("2", text));
    }

    void success(String text) {
        line("  " + styled("32", text));
    }

    void stream(double seconds, double perSecond, int size, long total) {
        line(time(seconds)
                + styled("36", format("%,11.0f msg/s", perSecond))
                + format("   %,7.1f MB/s   %,12d received", perSecond * size / 1e6, total));
    }

    void roundTrips(double seconds, double perSecond, long medianNs, long tailNs) {
        line(time(seconds)
                + format("%,11.0f trips/s   latency ", perSecond)
                + styled("36", format("p50 %,7.1f µs", medianNs / 1e3))
                + format("   p99 %,8.1f µs", tailNs / 1e3));
    }

    void bothRates(double seconds, double published, double received, long onTheWay, boolean slow) {
        String rates = format("publisher %,9.0f msg/s   subscriber %,9.0f msg/s", published, received);
        line(time(seconds) + styled(slow ? "33" : "36", rates) + format("  %,7d queued", onTheWay));
    }

    void line(String text) {
        out.println(text);
        if (out.checkError()) {
            throw new ClosedException();
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency for this alone
    static String format(String layout, Object... values) {
        return String.format(Locale.ROOT, layout, values);
    }

    private String time(double seconds) {
        return styled("2", format("  %3.1f s  ", seconds));
    }

    private String styled(String style, String text) {
        return coloured ? "\u001b[" + style + "m" + text + "\u001b[0m" : text;
    }
}

package dev.weft.cli.files;

import dev.weft.cli.Figures;
import dev.weft.cli.Terminal;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** One line on standard error that is redrawn, if that is a terminal. */
final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 20;
    private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final String ERASE = "\033[K";

    /** A line that wraps could not be drawn over. */
    private static final String NO_WRAP = "\033[?7l";

    private static final String WRAP = "\033[?7h";

    private final boolean shown = Terminal.isStandardError() && !"dumb".equals(System.getenv("TERM"));
    private final long size;
    private long startNs;
    private long drawnNs;
    private boolean begun;

    ProgressBar(long size) {
        this.size = size;
    }

    /** The rate counts from the first call. */
    void show(long bytes) {
        long nowNs = System.nanoTime();
        if (!begun) {
            begun = true;
            startNs = nowNs;
            drawnNs = nowNs;
        }
        if (shown && nowNs - drawnNs >= INTERVAL_NS) {
            drawnNs = nowNs;
            System.err.print(ERASE + NO_WRAP + line(bytes, size, nowNs - startNs) + WRAP + "\r");
        }
    }

    static String line(long bytes, long size, long elapsedNs) {
        double share = bytes >= size ? 1 : (double) bytes / size;
        int filled = (int) (share * WIDTH);
        String line = String.format(
                Locale.ROOT,
                "[%s%s] %3d%% of %s",
                "#".repeat(filled),
                "-".repeat(WIDTH - filled),
                (int) (share * 100),
                Figures.bytes((double) size));
        if (share == 0 || share == 1) {
            return line;
        }
        long leftSeconds = (long) Math.ceil(elapsedNs / 1e9 * (1 - share) / share);
        return line + ", " + Figures.bytes(bytes * 1e9 / elapsedNs) + "/s, "
                + Figures.age(TimeUnit.SECONDS.toMillis(leftSeconds)) + " left";
    }

    @Override
    public void close() {
        if (shown) {
            System.err.print(ERASE);
        }
    }
}

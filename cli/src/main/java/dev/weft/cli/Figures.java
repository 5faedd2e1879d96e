package dev.weft.cli;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Numbers as people read them. What is not known is a dash. */
public final class Figures {
    private static final String UNKNOWN = "-";
    private static final String[] BYTES = {"B", "KiB", "MiB", "GiB", "TiB"};
    private static final String[] TIMES = {"ns", "µs", "ms", "s"};

    private Figures() {}

    /** A negative count is not known. */
    public static String count(long count) {
        return count < 0 ? UNKNOWN : String.format(Locale.ROOT, "%,d", count);
    }

    public static String count(@Nullable Double count) {
        if (count == null) {
            return UNKNOWN;
        }
        return String.format(Locale.ROOT, count > 0 && count < 0.95 ? "%.1f" : "%,.0f", count);
    }

    /** A negative size is not known. */
    public static String bytes(double bytes) {
        return bytes < 0 ? UNKNOWN : scaled(bytes, 1024, BYTES);
    }

    /** A time of zero has not been measured. */
    public static String time(@Nullable Long ns) {
        return ns == null || ns <= 0 ? UNKNOWN : scaled(ns.doubleValue(), 1000, TIMES);
    }

    /** To the second while it is short, and in its two largest units after that. */
    public static String age(long ms) {
        long seconds = ms / 1000;
        long minutes = seconds / 60;
        long hours = minutes / 60;
        if (minutes == 0) {
            return seconds == 0 ? ms + " ms" : seconds + " s";
        }
        if (hours == 0) {
            return minutes + " min " + seconds % 60 + " s";
        }
        return hours < 24 ? hours + " h " + minutes % 60 + " min" : hours / 24 + " d " + hours % 24 + " h";
    }

    private static String scaled(double value, int step, String[] units) {
        int unit = 0;
        double scaled = value;
        for (; scaled >= 999.5 && unit < units.length - 1; unit++) {
            scaled /= step;
        }
        return String.format(Locale.ROOT, unit == 0 || scaled >= 99.95 ? "%.0f %s" : "%.1f %s", scaled, units[unit]);
    }
}

package dev.weft.nats.jetstream;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times as Go writes them, like {@code 1m30s}. */
final class GoDuration {
    private static final Pattern PART = Pattern.compile("\\G(\\d{1,12}(?:\\.\\d{1,9})?)(ms|s|m|h)");
    private static final Map<String, Long> UNIT_MS = Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L);

    private GoDuration() {}

    /** Zero if it is none. */
    static long msOf(String text) {
        double ms = 0;
        int end = 0;
        for (Matcher part = PART.matcher(text); part.find(); end = part.end()) {
            ms += Double.parseDouble(part.group(1)) * Objects.requireNonNull(UNIT_MS.get(part.group(2)));
        }
        return end < text.length() ? 0 : (long) ms;
    }

    static String textOf(Duration time) {
        return time.toSeconds() == 0
                ? time.toMillis() + "ms"
                : time.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }
}

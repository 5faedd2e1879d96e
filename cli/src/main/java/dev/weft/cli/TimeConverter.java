package dev.weft.cli;

import dev.weft.fabric.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time as the broker's settings spell it, without loading the broker's libraries. */
public final class TimeConverter implements ITypeConverter<Duration> {
    private static final Pattern FORM = Pattern.compile("(\\d{1,9}) ?(ms|s|m|h|d)");

    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "ms", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS,
            "m", ChronoUnit.MINUTES,
            "h", ChronoUnit.HOURS,
            "d", ChronoUnit.DAYS);

    /** Streams keep messages for longer than anything waits. */
    public static final class Lasting implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return parse(text, 36_500);
        }
    }

    @Override
    public Duration convert(String text) {
        return parse(text, 365);
    }

    public static Duration parse(String text, int mostDays) {
        var form = FORM.matcher(text);
        if (form.matches()) {
            Duration time = Duration.of(Long.parseLong(form.group(1)), UNITS.get(form.group(2)));
            if (time.isPositive() && time.compareTo(Duration.ofDays(mostDays)) <= 0) {
                return time;
            }
        }
        throw new TypeConversionException(
                Text.quoted(text) + " is no time. Write a whole number with its unit, above zero and up to " + mostDays
                        + "d, like 500ms or 2s");
    }
}

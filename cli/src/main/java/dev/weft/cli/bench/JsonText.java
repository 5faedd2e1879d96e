package dev.weft.cli.bench;

import dev.weft.cli.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes maps, lists, numbers and text as JSON, with a line for each map in a list. */
public final class JsonText {
    private JsonText() {}

    /** A figure that is not known, NaN, becomes null. */
    public static String of(Object value) {
        return switch (value) {
            case Map<?, ?> map ->
                map.entrySet().stream()
                        .map(entry -> of(String.valueOf(entry.getKey())) + ":" + of(entry.getValue()))
                        .collect(Collectors.joining(",", "{", "}"));
            case List<?> list ->
                list.stream()
                        .map(item -> (item instanceof Map ? "\n" : "") + of(item))
                        .collect(Collectors.joining(",", "[", "]"));
            case Double figure -> figure.isNaN() || figure.isInfinite() ? "null" : decimal(figure);
            case Number _, Boolean _ -> value.toString();
            default -> Json.string(value.toString());
        };
    }

    private static String decimal(double figure) {
        return String.format(Locale.ROOT, figure >= 100 ? "%.0f" : "%.4f", figure);
    }
}

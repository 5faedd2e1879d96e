package dev.weft.nats.jetstream;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import dev.weft.fabric.Text;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads one JSON object of a request. A field that is missing is zero, false or empty, and one of another type is an {@link ApiError}. */
final class Fields {
    private static final int MAX_LENGTH = 64 * 1024;
    private static final int MAX_NESTING = 1024;
    private static final int LAST_YEAR = 9999;

    /** What clients send for a setting that is off. */
    private static final Set<Object> OFF = Set.of("none", "default", "instant");

    private static final Set<Object> EMPTY = Set.of(false, "", Json.NO_TIME);

    private final JsonObject rest;

    private Fields(JsonObject object) {
        rest = object;
    }

    static Fields of(String json) {
        return new Fields(parse(json));
    }

    static JsonObject parse(String json) {
        if (json.length() > MAX_LENGTH
                || json.chars().filter(c -> c == '[' || c == '{').count() > MAX_NESTING) {
            throw invalid("it has over " + MAX_LENGTH + " characters, or over " + MAX_NESTING + " lists and objects");
        }
        try {
            return json.isBlank() ? new JsonObject() : JsonParser.object().from(json);
        } catch (JsonParserException e) {
            throw invalid(String.valueOf(e.getMessage()));
        }
    }

    boolean has(String name) {
        return rest.get(name) != null;
    }

    long number(String name) {
        return whole(name, take(name, Number.class, 0));
    }

    /** For a setting in which a negative number has no meaning. */
    long natural(String name) {
        long number = number(name);
        if (number < 0) {
            throw invalid(name + " can not be negative");
        }
        return number;
    }

    /** For a limit: zero for none, and otherwise at most what an int holds. */
    int count(String name) {
        return (int) Math.max(0, Math.min(Integer.MAX_VALUE, number(name)));
    }

    boolean flag(String name) {
        return take(name, Boolean.class, false);
    }

    String text(String name) {
        return take(name, String.class, "");
    }

    /** Null if there is none. */
    @Nullable
    Instant time(String name) {
        String text = text(name);
        try {
            OffsetDateTime time = OffsetDateTime.parse(text.isEmpty() ? Json.NO_TIME : text);
            if (time.getYear() >= 1 && time.getYear() <= LAST_YEAR) {
                return time.getYear() == 1 ? null : time.toInstant();
            }
        } catch (DateTimeException e) {
            throw invalid(name + " is no time");
        }
        throw invalid(name + " is out of range");
    }

    /** The place of its text among these. It is the first if there is none. */
    int choice(String name, List<String> choices) {
        String text = text(name);
        if (!text.isEmpty() && !choices.contains(text)) {
            throw invalid(name + " is none of " + String.join(", ", choices));
        }
        return Math.max(0, choices.indexOf(text));
    }

    Fields object(String name) {
        return new Fields(take(name, JsonObject.class, new JsonObject()));
    }

    List<String> texts(String name) {
        return take(name, JsonArray.class, new JsonArray()).stream()
                .map(each -> cast(name, String.class, each))
                .toList();
    }

    List<Long> numbers(String name) {
        return take(name, JsonArray.class, new JsonArray()).stream()
                .map(each -> whole(name, cast(name, Number.class, each)))
                .toList();
    }

    /** An object of texts, in the order of their names. */
    Map<String, String> labels(String name) {
        var labels = new TreeMap<String, String>();
        take(name, JsonObject.class, new JsonObject())
                .forEach((key, value) -> labels.put(key, cast(name, String.class, value)));
        return labels;
    }

    /** A field that has not been read is one that Weft does not have, and so must be off. */
    void requireNoOthers(Function<String, ApiError> error) {
        rest.forEach((name, value) -> {
            if (!isEmpty(value) && !OFF.contains(value)) {
                throw error.apply(Text.quoted(name) + " is not supported by Weft. Leave it out");
            }
        });
    }

    private <T> T take(String name, Class<T> type, T otherwise) {
        Object value = rest.remove(name);
        return value == null ? otherwise : cast(name, type, value);
    }

    private static <T> T cast(String name, Class<T> type, @Nullable Object value) {
        if (value == null || !type.isInstance(value)) {
            throw invalid(name + " has the wrong type");
        }
        return type.cast(value);
    }

    /** JavaScript writes the largest in its own way. */
    private static long whole(String name, Number number) {
        if (number.doubleValue() != Math.rint(number.doubleValue())) {
            throw invalid(name + " is no whole number");
        }
        return Math.abs(number.doubleValue()) >= Long.MAX_VALUE ? (long) number.doubleValue() : number.longValue();
    }

    private static boolean isEmpty(@Nullable Object value) {
        if (value instanceof Map<?, ?> object) {
            return object.values().stream().allMatch(Fields::isEmpty);
        }
        return value == null
                || EMPTY.contains(value)
                || (value instanceof Number number && number.doubleValue() == 0)
                || (value instanceof List<?> list && list.isEmpty());
    }

    private static ApiError invalid(String why) {
        return new ApiError(400, 10025, "invalid JSON: " + why);
    }
}

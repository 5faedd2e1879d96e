package dev.weft.broker.report;

import com.grack.nanojson.JsonWriter;
import dev.weft.fabric.Internal;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands records to the JSON library, which knows only maps and lists. */
@Internal
public final class ReportJson {
    private static final Pattern UNSAFE = Pattern.compile("[^ -~]|<");

    /** Reflection finds a record's accessors anew each time that it is asked. */
    private static final ClassValue<Method[]> ACCESSORS = new ClassValue<>() {
        @Override
        protected Method[] computeValue(Class<?> type) {
            Method[] all = Stream.of(type.getRecordComponents())
                    .map(RecordComponent::getAccessor)
                    .toArray(Method[]::new);
            Method.setAccessible(all, true);
            return all;
        }
    };

    private ReportJson() {}

    /** Writes records, maps and lists. Keeping to ASCII with no {@code <} leaves nothing for a terminal or a page to act on. */
    public static String of(Object value) {
        return UNSAFE.matcher(JsonWriter.string(plain(value))).replaceAll(found -> {
            var escaped = new StringBuilder();
            found.group()
                    .chars()
                    .forEach(unit -> escaped.append("\\u").append(HexFormat.of().toHexDigits((char) unit)));
            return Matcher.quoteReplacement(escaped.toString());
        });
    }

    /** By their names, in their order. */
    public static Map<String, @Nullable Object> components(Record value) {
        Map<String, @Nullable Object> components = new LinkedHashMap<>();
        try {
            for (Method accessor : ACCESSORS.get(value.getClass())) {
                components.put(accessor.getName(), plain(accessor.invoke(value)));
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("A record's accessor failed", e);
        }
        return components;
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof Map<?, ?> members) {
            Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
            members.forEach((name, member) -> copy.put(name, plain(member)));
            return copy;
        }
        if (value instanceof List<?> items) {
            return items.stream().<@Nullable Object>map(ReportJson::plain).toList();
        }
        return value instanceof Record row ? components(row) : value;
    }
}

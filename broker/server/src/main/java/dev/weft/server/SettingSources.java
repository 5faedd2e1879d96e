package dev.weft.server;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Looks a setting up in the flags, then the environment, then the file, and blames a bad value on where it stood. */
final class SettingSources {
    private static final List<String> LISTS = List.of("interface", "listen", "peer", "advertise");
    private static final List<String> SINGLES = List.of(
            "name",
            "dir",
            "http",
            "tls-dir",
            "insecure",
            "memory-budget",
            "max-message",
            "max-clients",
            "stall-limit",
            "mesh",
            "silence-limit",
            "profile",
            "core",
            "lanes");
    private static final Pattern FILE_KEY = Pattern.compile("weft\\.([\\w-]+)(\\[\\d{1,4}])?");
    private static final int MAX_LIST_SIZE = 256;

    private final List<Source> sources = new ArrayList<>();

    /** One place that settings come from, and how a setting is spelt there. */
    private record Source(Binder binder, UnaryOperator<String> spelling) {
        Source(Map<String, ?> values, UnaryOperator<String> spelling) {
            this(new Binder(new MapConfigurationPropertySource(values)), spelling);
        }
    }

    /** Flags are keyed by the setting's name alone, and hold lists with commas. */
    SettingSources(Map<String, String> flags, Map<String, String> environment, @Nullable Path file) {
        Map<String, String> fromFlags = new HashMap<>();
        flags.forEach((name, value) -> fromFlags.put("weft." + name, value));
        sources.add(new Source(fromFlags, name -> "--" + name));

        // Other WEFT_ variables are not mistakes: clients have some, and Kubernetes makes more for a service "weft".
        Map<String, String> fromEnvironment = new HashMap<>();
        for (String name : names()) {
            String value = environment.get(variable(name));
            if (value != null && !value.isBlank()) {
                fromEnvironment.put("weft." + name, value);
            }
        }
        sources.add(new Source(fromEnvironment, SettingSources::variable));

        if (file != null) {
            String place = " in " + Text.quoted(file.toString());
            sources.add(new Source(checked(ConfigFile.read(file), place), name -> "weft." + name + place));
        }
    }

    /** The parser refuses a value with an exception whose message says what to write instead. */
    <T> Optional<T> single(String name, Function<String, T> parser) {
        for (Source source : sources) {
            var text = source.binder().bind("weft." + name, String.class);
            if (text.isBound()) {
                return Optional.of(parse(source, name, text.get(), parser));
            }
        }
        return Optional.empty();
    }

    /** The first source that has the list gives all of it. */
    <T> List<T> list(String name, Function<String, T> parser) {
        for (Source source : sources) {
            List<String> texts;
            try {
                texts = source.binder()
                        .bind("weft." + name, Bindable.listOf(String.class))
                        .orElse(null);
            } catch (BindException e) {
                throw ServerException.badSetting(
                        "The list " + source.spelling().apply(name) + " has a gap. Number its items from [0] on.");
            }
            if (texts == null) {
                continue;
            }
            if (texts.size() > MAX_LIST_SIZE) {
                throw ServerException.badSetting("The list " + source.spelling().apply(name) + " has " + texts.size()
                        + " items. Give at most " + MAX_LIST_SIZE + ".");
            }
            return texts.stream()
                    .map(text -> parse(source, name, text, parser))
                    .distinct()
                    .toList();
        }
        return List.of();
    }

    private static <T> T parse(Source source, String name, String text, Function<String, T> parser) {
        try {
            if (text.isBlank()) {
                throw new IllegalArgumentException("Give it a value, or leave it out.");
            }
            return parser.apply(text.strip());
        } catch (IllegalArgumentException | FabricException e) {
            throw ServerException.badSetting("Bad value " + Text.quoted(text) + " for "
                    + source.spelling().apply(name) + ". " + e.getMessage());
        }
    }

    /** Refuses unknown keys, and respells {@code maxClients} and {@code max_clients} as {@code max-clients}. */
    private static Map<String, Object> checked(Map<String, Object> values, String place) {
        Map<String, Object> result = new HashMap<>();
        values.forEach((key, value) -> {
            var form = FILE_KEY.matcher(key);
            String name = names().stream()
                    .filter(known -> form.matches() && letters(known).equals(letters(form.group(1))))
                    .findAny()
                    .orElseThrow(() -> ServerException.badSetting("Unknown setting " + Text.quoted(key) + place
                            + ". Under 'weft' there are: " + String.join(", ", names()) + "."));
            String index = form.group(2) == null ? "" : form.group(2);
            if (!index.isEmpty() && !LISTS.contains(name)) {
                throw ServerException.badSetting("weft." + name + place + " is a list. Give it one value.");
            }
            if (result.put("weft." + name + index, value) != null
                    || (result.containsKey("weft." + name) && result.containsKey("weft." + name + "[0]"))) {
                throw ServerException.badSetting("weft." + name + place + " is set twice. Keep one.");
            }
        });
        return result;
    }

    private static List<String> names() {
        var all = new ArrayList<>(SINGLES);
        all.addAll(LISTS);
        return all;
    }

    private static String letters(String name) {
        return name.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
    }

    private static String variable(String name) {
        return "WEFT_" + name.toUpperCase(Locale.ROOT).replace('-', '_');
    }
}

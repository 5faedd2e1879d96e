package dev.weft.cli.stream;

import dev.weft.broker.PastedText;
import dev.weft.cli.CommandException;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/**
 * A stream as the file of {@code weft stream apply} has it.
 *
 * @param allowsDrop whether it may be changed even if that drops messages at once
 */
record Declaration(StreamSpec spec, List<Consumer> consumers, boolean allowsDrop) {

    /** @param hasFilter if not, one that exists keeps its own */
    record Consumer(Consume options, boolean hasFilter) {}

    private static final int MAX_CHARACTERS = 1024 * 1024;
    private static final List<String> OPTIONS = List.of(
            "replicas",
            "max-age",
            "max-size",
            "max-messages",
            "max-per-subject",
            "when-full",
            "retention",
            "id-window");
    private static final List<String> KEYS = Stream.concat(
                    Stream.of("subjects", "consumers", "allow-drop", "sync"), OPTIONS.stream())
            .toList();
    private static final List<String> CONSUMER_KEYS = List.of("filter", "from", "by-key");

    /** Checks the whole file, so that a mistake in it changes nothing. */
    static List<Declaration> read(Path file) {
        String name = Text.quoted(file.toString());
        try (InputStream in = Files.newInputStream(file)) {
            Object all = plainYaml().load(in);
            return within(
                    name,
                    () -> mapOf(all, List.of()).entrySet().stream()
                            .map(each -> within(
                                    "the stream " + Text.quoted(each.getKey()),
                                    () -> of(each.getKey(), mapOf(each.getValue(), KEYS))))
                            .toList());
        } catch (IOException e) {
            throw CommandException.usage(
                    "Cannot read " + name + ": " + FileErrors.cause(e) + ". Give a readable file.");
        } catch (MarkedYAMLException e) {
            throw CommandException.usage(name + " is not valid YAML at line "
                    + (e.getProblemMark().getLine() + 1) + ": " + Text.printable(e.getProblem())
                    + ". Correct it, and put a pattern that begins with > or * in quotes.");
        } catch (YAMLException e) {
            throw CommandException.usage(name + " cannot be read: " + Text.printable(String.valueOf(e.getMessage()))
                    + ". Save it as YAML in UTF-8, of up to 1 MiB.");
        }
    }

    private static Declaration of(String name, Map<String, Object> keys) {
        var options = new ArrayList<>(List.of(flag(keys, "sync", true) ? "--sync" : "--no-sync"));
        OPTIONS.stream().filter(keys::containsKey).forEach(key -> options.add("--" + key + "=" + text(keys, key, "")));
        Object subjects = keys.getOrDefault("subjects", List.of());
        String[] patterns = (subjects instanceof List<?> list ? list : List.of(subjects))
                .stream().map(each -> textOf(each, "subjects")).toArray(String[]::new);
        return new Declaration(
                CommandLine.populateCommand(new Keeping(), options.toArray(String[]::new))
                        .applyTo(StreamSpec.of(name, patterns)),
                mapOf(keys.get("consumers"), List.of()).entrySet().stream()
                        .map(each -> within(
                                "the consumer " + Text.quoted(each.getKey()),
                                () -> consumerOf(each.getKey(), mapOf(each.getValue(), CONSUMER_KEYS))))
                        .toList(),
                flag(keys, "allow-drop", false));
    }

    private static Consumer consumerOf(String name, Map<String, Object> keys) {
        Consume consumer = Consume.named(name)
                .read(Selection.origin("from", text(keys, "from", "start")).filter(text(keys, "filter", ">")));
        return new Consumer(flag(keys, "by-key", false) ? consumer.byKey() : consumer, keys.containsKey("filter"));
    }

    private static <T> T within(String place, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (CommandException | IllegalArgumentException | ParameterException e) {
            String cause = String.valueOf(e.getMessage());
            throw CommandException.usage(
                    "In " + place + (cause.startsWith("In ") ? ", " + cause.substring("In ".length()) : ": " + cause));
        }
    }

    /** With no keys listed, it takes any. */
    private static Map<String, Object> mapOf(@Nullable Object value, List<String> known) {
        Map<String, Object> keys = new LinkedHashMap<>();
        if (value instanceof Map<?, ?> map) {
            map.forEach((key, each) -> keys.put(String.valueOf(key), each));
        } else if (value != null && !value.equals("")) {
            throw new IllegalArgumentException(
                    "There is a list or a value in place of keys. Write NAME: {KEY: VALUE}.");
        }
        keys.keySet().stream()
                .filter(key -> !known.isEmpty() && !known.contains(key))
                .findFirst()
                .ifPresent(key -> {
                    throw new IllegalArgumentException(
                            Text.quoted(key) + " is unknown. Use " + String.join(", ", known) + ".");
                });
        return keys;
    }

    private static boolean flag(Map<String, Object> keys, String key, boolean fallback) {
        String text = text(keys, key, String.valueOf(fallback));
        if (!text.matches("(?i)true|false")) {
            throw new IllegalArgumentException(key + " is " + Text.quoted(text) + ". Write true or false.");
        }
        return Boolean.parseBoolean(text);
    }

    private static String text(Map<String, Object> keys, String key, String fallback) {
        return textOf(keys.getOrDefault(key, fallback), key);
    }

    private static String textOf(Object value, String key) {
        if (value instanceof String text && !text.isEmpty()) {
            PastedText.requirePlain(text);
            return text;
        }
        throw new IllegalArgumentException(key + " is no plain value. Give it one, and put a > in quotes.");
    }

    /** Every value stays text, so that a stream named {@code no} or {@code 010} keeps its name. */
    private static Yaml plainYaml() {
        var options = new LoaderOptions();
        options.setAllowDuplicateKeys(false);
        options.setCodePointLimit(MAX_CHARACTERS);
        var unused = new DumperOptions();
        return new Yaml(new SafeConstructor(options), new Representer(unused), unused, options, new Resolver() {
            @Override
            protected void addImplicitResolvers() {}
        });
    }
}

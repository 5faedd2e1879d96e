package dev.weft.server;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.PastedText;
import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;

/**
 * Reads a YAML or properties file into keys and the text of their values. Spring's loaders would guess instead:
 * they read the name {@code 1.10} as 1.1, and UTF-8 in a properties file as Latin-1, and let the last duplicate win.
 */
final class ConfigFile {
    private static final int MAX_BYTES = 1024 * 1024;
    private static final int MAX_DEPTH = 12;

    /** Aliases let a small file stand for any number. */
    private static final int MAX_VALUES = 100_000;

    private static final Pattern BETWEEN_STEPS = Pattern.compile("\\.|(?=\\[)");
    private static final Pattern COMMENT = Pattern.compile("[ \\t\\f]*[#!]");
    private static final Pattern QUOTED_OR_BRACKETED = Pattern.compile("\".*\"|'.*'|\\[.*]");
    private static final String QUOTE_WILDCARDS =
            "YAML has its own use for a > or * that begins a value. Put the value in quotes, like '>' or '*.eu'.";

    private final Path file;
    private final List<Entry> entries = new ArrayList<>();

    private ConfigFile(Path file) {
        this.file = file;
    }

    /** A file named {@code *.properties} is read as such, and any other as YAML. */
    static List<Entry> read(Path file) {
        var config = new ConfigFile(file);
        String text = config.text();
        if (file.toString().toLowerCase(Locale.ROOT).endsWith(".properties")) {
            config.addProperties(text);
        } else {
            config.addYaml(text);
        }
        return config.entries;
    }

    static String textOf(Path file) {
        return new ConfigFile(file).text();
    }

    private String text() {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw bad("is larger than the limit of 1 MiB. Check that it is the right file.");
            }
            boolean wide = bytes.length > 0 && (bytes[0] == (byte) 0xFF || bytes[0] == (byte) 0xFE);
            String text = (wide ? UTF_16 : UTF_8)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw bad("is not UTF-8 text. Save it as UTF-8.");
        } catch (IOException e) {

            throw ServerException.failure(
                    "Cannot read " + Text.quoted(file.toString()) + ": " + FileErrors.cause(e)
                            + ". Give --config a readable file.",
                    e);
        }
    }

    private void addProperties(String text) {
        // Properties tells no lines, so it is given one entry at a time.
        var entry = new StringBuilder();
        List<String> lines = text.lines().toList();
        for (int i = 0, first = 0; i < lines.size(); i++) {
            boolean isComment = entry.isEmpty() && COMMENT.matcher(lines.get(i)).lookingAt();
            entry.append(lines.get(i)).append('\n');
            if (isComment || !goesOn(lines.get(i)) || i == lines.size() - 1) {
                addProperty(entry.toString(), first + 1);
                entry.setLength(0);
                first = i + 1;
            }
        }
    }

    /** Whether it ends in a backslash that no other escapes. */
    private static boolean goesOn(String line) {
        return line.replace("\\\\", "").endsWith("\\");
    }

    private void addProperty(String text, int line) {
        var sink = new Properties() {
            private static final long serialVersionUID = 1L;

            @Override
            public synchronized @Nullable Object put(Object key, Object value) {
                // They would become part of the value, so that a pattern to deny would match nothing.
                if (QUOTED_OR_BRACKETED.matcher(value.toString().strip()).matches()) {
                    throw bad("has quotes or brackets around the value of " + Text.quoted(key.toString()) + " at line "
                            + line + ". Remove them, and write a list with commas alone.");
                }
                add(steps(List.of(), key.toString()), value.toString(), line);
                return null;
            }
        };
        try {
            sink.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException e) {
            throw bad("has a broken \\u escape at line " + line + ". Write a backslash as \\\\.");
        }
    }

    private void addYaml(String text) {
        try {
            for (Node document : new Yaml().composeAll(new StringReader(text))) {
                if (document instanceof MappingNode) {
                    addNode(List.of(), document, line(document));
                } else if (!Tag.NULL.equals(document.getTag())) {
                    throw bad("has no YAML keys. Write settings like 'weft.name: a', or name the file *.properties.");
                }
            }
        } catch (MarkedYAMLException e) {
            for (Mark mark : Arrays.asList(e.getContextMark(), e.getProblemMark())) {
                if (mark != null
                        && text.codePoints().skip(mark.getIndex()).limit(1).anyMatch(c -> c == '>' || c == '*')) {
                    throw unquotedWildcard(mark.getLine() + 1);
                }
            }
            String place = e.getProblemMark() == null
                    ? ""
                    : " at line " + (e.getProblemMark().getLine() + 1);
            throw bad("is not valid YAML" + place + ": " + e.getProblem() + ". " + remedy(text));
        } catch (ReaderException e) {
            throw bad("has the character U+%04X at line %d, which YAML does not allow. Remove it."
                    .formatted(e.getCodePoint(), lineOf(text, text.indexOf(e.getCodePoint()))));
        } catch (YAMLException e) {
            throw bad("is not valid YAML: " + e.getMessage() + ". Correct it.");
        }
    }

    /** A pasted space breaks the syntax of a line that looks right, and YAML may notice that only further down. */
    private static String remedy(String text) {
        List<String> lines = text.lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            try {
                PastedText.requirePlain(lines.get(i).replaceFirst("(^|\\s)#.*", ""));
            } catch (IllegalArgumentException e) {
                return "See line " + (i + 1) + ": " + e.getMessage();
            }
        }
        return "Correct it.";
    }

    private void addNode(List<String> steps, Node node, int line) {
        // 'deny: !payroll' and 'deny: &payroll' are valid YAML for no value.
        if (node instanceof ScalarNode scalar
                && scalar.getValue().isEmpty()
                && (node.getAnchor() != null || node.getTag().isSecondary())) {
            throw bad("has only a YAML tag or anchor at line " + line
                    + ". Put a value that begins with ! or & in quotes.");
        }
        switch (node) {
            case MappingNode mapping
            when !mapping.getValue().isEmpty() -> {
                for (NodeTuple entry : mapping.getValue()) {
                    String name = entry.getKeyNode() instanceof ScalarNode scalar ? scalar.getValue() : "?";
                    addNode(steps(steps, name), entry.getValueNode(), line(entry.getKeyNode()));
                }
            }
            case SequenceNode sequence
            when !sequence.getValue().isEmpty() -> {
                List<Node> items = sequence.getValue();
                for (int i = 0; i < items.size(); i++) {
                    addNode(steps(steps, "[" + i + "]"), items.get(i), line(items.get(i)));
                }
            }
            // Valid YAML for an empty text, so that 'deny: >' would deny nothing.
            case ScalarNode scalar
            when scalar.getScalarStyle() == ScalarStyle.FOLDED
                    && scalar.getValue().isBlank() -> throw unquotedWildcard(line);
            case ScalarNode scalar when !Tag.NULL.equals(scalar.getTag()) -> add(steps, scalar.getValue(), line);
            default -> add(steps, "", line);
        }
    }

    private List<String> steps(List<String> outer, String key) {
        List<String> steps = new ArrayList<>(outer);
        steps.addAll(List.of(BETWEEN_STEPS.split(key, -1)));
        if (steps.size() > MAX_DEPTH) {
            throw bad("nests deeper than " + MAX_DEPTH + " levels at " + Text.quoted(String.join(".", steps))
                    + ". Correct it.");
        }
        return steps;
    }

    private void add(List<String> steps, String value, int line) {
        if (entries.size() == MAX_VALUES) {
            throw bad("has more than " + MAX_VALUES + " values. Check that it is the right file.");
        }
        for (String step : steps) {
            try {
                PastedText.requirePlain(step);
            } catch (IllegalArgumentException e) {
                throw bad("has the key " + Text.quoted(step) + " at line " + line + ". " + e.getMessage());
            }
        }
        entries.add(new Entry(steps, value.trim(), line));
    }

    private static long lineOf(String text, int index) {
        return text.substring(0, index + 1).lines().count();
    }

    private static int line(Node node) {
        return node.getStartMark().getLine() + 1;
    }

    private ServerException unquotedWildcard(int line) {
        return bad("has a wildcard without quotes at line " + line + ". " + QUOTE_WILDCARDS);
    }

    private ServerException bad(String problem) {
        return ServerException.badSetting("The file " + Text.quoted(file.toString()) + " " + problem);
    }
}

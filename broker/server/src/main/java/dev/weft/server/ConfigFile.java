package dev.weft.server;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Reads a YAML or properties file into dotted keys and the text of their values. Spring's loaders would guess instead:
 * they read the name {@code 1.10} as 1.1, and UTF-8 in a properties file as Latin-1, and let the last duplicate win.
 */
final class ConfigFile {
    private static final int MAX_BYTES = 1024 * 1024;
    private static final int MAX_DEPTH = 8;

    private final Path file;
    private final Map<String, Object> values = new LinkedHashMap<>();

    private ConfigFile(Path file) {
        this.file = file;
    }

    /** A file named {@code *.properties} is read as such, and any other as YAML. */
    static Map<String, Object> read(Path file) {
        var config = new ConfigFile(file);
        String text = config.text();
        if (file.toString().toLowerCase(Locale.ROOT).endsWith(".properties")) {
            config.addProperties(text);
        } else {
            config.addYaml(text);
        }
        return config.values;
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
            String cause = switch (e) {
                case NoSuchFileException _ -> "no such file";
                case AccessDeniedException _ -> "permission denied";
                default -> String.valueOf(e.getMessage());
            };
            throw ServerException.failure(
                    "Cannot read " + Text.quoted(file.toString()) + ": " + cause + ". Give --config a readable file.",
                    e);
        }
    }

    private void addProperties(String text) {
        var sink = new Properties() {
            private static final long serialVersionUID = 1L;

            @Override
            public synchronized @Nullable Object put(Object key, Object value) {
                add(key.toString(), value.toString());
                return null;
            }
        };
        try {
            sink.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException e) {
            throw bad("has a broken \\u escape. Write a backslash as \\\\.");
        }
    }

    private void addYaml(String text) {
        var options = new LoaderOptions();
        options.setMaxAliasesForCollections(2);
        try {
            for (Node document : new Yaml(options).composeAll(new StringReader(text))) {
                if (document instanceof MappingNode) {
                    addNode("", document, 0);
                } else if (!Tag.NULL.equals(document.getTag())) {
                    throw bad("has no YAML keys. Write settings like 'weft.name: a', or name the file *.properties.");
                }
            }
        } catch (MarkedYAMLException e) {
            String place = e.getProblemMark() == null
                    ? ""
                    : " at line " + (e.getProblemMark().getLine() + 1);
            throw bad("is not valid YAML" + place + ": " + e.getProblem() + ". Correct it.");
        } catch (YAMLException e) {
            throw bad("is not valid YAML: " + e.getMessage() + ". Correct it.");
        }
    }

    private void addNode(String key, Node node, int depth) {
        if (depth > MAX_DEPTH) {
            throw bad("nests deeper than " + MAX_DEPTH + " levels at " + Text.quoted(key) + ". Correct it.");
        }
        switch (node) {
            case MappingNode mapping -> {
                for (NodeTuple entry : mapping.getValue()) {
                    String name = entry.getKeyNode() instanceof ScalarNode scalar ? scalar.getValue() : "?";
                    addNode(key.isEmpty() ? name : key + "." + name, entry.getValueNode(), depth + 1);
                }
            }
            case SequenceNode sequence -> {
                List<Node> items = sequence.getValue();
                if (items.isEmpty()) {
                    add(key, "");
                }
                for (int i = 0; i < items.size(); i++) {
                    addNode(key + "[" + i + "]", items.get(i), depth + 1);
                }
            }
            case ScalarNode scalar when !Tag.NULL.equals(scalar.getTag()) -> add(key, scalar.getValue());
            default -> add(key, "");
        }
    }

    private void add(String key, String value) {
        boolean emptySection = key.equals("weft") && value.isEmpty();
        if (!emptySection && values.put(key, value.strip()) != null) {
            throw bad("sets " + Text.quoted(key) + " twice. Keep one; a list takes its values separated by commas.");
        }
    }

    private ServerException bad(String problem) {
        return ServerException.badSetting("The file " + Text.quoted(file.toString()) + " " + problem);
    }
}

package dev.weft.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.sbe.MessageDecoderFlyweight;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** Writes and reads any record of {@code weft.xml} with the generated codecs, so that a new record needs no code here. */
final class Specimens {
    private static final String CODECS = "dev.weft.protocol.sbe.";
    private static final int ROWS = 2;

    private final Map<String, Element> records = new LinkedHashMap<>();
    private final List<String> constants = new ArrayList<>();
    private int fieldsWritten;

    Specimens() throws Exception {
        Element schema;
        try (InputStream in = Wire.class.getResourceAsStream("weft.xml")) {
            schema = DocumentBuilderFactory.newInstance()
                    .newDocumentBuilder()
                    .parse(in)
                    .getDocumentElement();
        }
        children(schema, "sbe:message").forEach(record -> records.put(name(record), record));
        records.remove("Headers"); // It is never sent.
        for (Element type : children(children(schema, "types").getFirst(), "enum")) {
            children(type, "validValue")
                    .forEach(each -> constants.add(name(type) + "." + name(each) + "=" + each.getTextContent()));
        }
    }

    Set<String> names() {
        return records.keySet();
    }

    /** Every constant of every enum, like {@code Role.CLIENT=1}. */
    List<String> constants() {
        return constants;
    }

    /** The record with values that tell its fields apart, though they may make no sense. */
    byte[] write(String name) throws ReflectiveOperationException {
        var bytes = new byte[Wire.MAX_RECORD_LENGTH];
        var writer = new RecordWriter();
        var encoder = (MessageEncoderFlyweight) codec(name + "Encoder");
        fieldsWritten = 0;
        fill(writer.begin(encoder, new UnsafeBuffer(bytes), 0), records.get(name));
        return Arrays.copyOf(bytes, writer.end(encoder));
    }

    /** Each field as {@code name=value}. */
    List<String> read(String name, byte[] bytes) throws ReflectiveOperationException {
        var reader = new RecordReader().wrap(new UnsafeBuffer(bytes), 0, bytes.length);
        var decoder = (MessageDecoderFlyweight) codec(name + "Decoder");
        reader.next();
        assertThat(reader.templateId()).as("the type of %s", name).isEqualTo(decoder.sbeTemplateId());
        return describe(reader.read(decoder), records.get(name));
    }

    private void fill(Object encoder, Element layout) throws ReflectiveOperationException {
        for (Element field : children(layout, "field")) {
            Method setter = Stream.of(encoder.getClass().getMethods())
                    .filter(each -> each.getName().equals(name(field)) && each.getParameterCount() == 1)
                    .findFirst()
                    .orElseThrow();
            setter.invoke(encoder, nextValue(setter.getParameterTypes()[0]));
        }
        for (Element group : children(layout, "group")) {
            Object rows = encoder.getClass()
                    .getMethod(name(group) + "Count", int.class)
                    .invoke(encoder, ROWS);
            for (int row = 0; row < ROWS; row++) {
                fill(call(rows, "next"), group);
            }
        }
        for (Element data : children(layout, "data")) {
            copy(encoder, "put", data, (name(data) + "-" + ++fieldsWritten).getBytes(StandardCharsets.UTF_8));
        }
    }

    private Object nextValue(Class<?> type) {
        int number = ++fieldsWritten;
        if (type.isEnum()) {
            return type.getEnumConstants()[number % (type.getEnumConstants().length - 1)]; // The last is SBE's null.
        }
        return switch (type.getName()) {
            case "long" -> 0x0102030405060700L + number;
            case "int" -> 0x01020300 + number;
            case "short" -> (short) number;
            default -> (byte) number;
        };
    }

    private static List<String> describe(Object decoder, Element layout) throws ReflectiveOperationException {
        var fields = new ArrayList<String>();
        for (Element field : children(layout, "field")) {
            fields.add(name(field) + "=" + call(decoder, name(field)));
        }
        for (Element group : children(layout, "group")) {
            for (Object row : (Iterable<?>) call(decoder, name(group))) {
                describe(row, group).forEach(field -> fields.add(name(group) + "." + field));
            }
        }
        for (Element data : children(layout, "data")) {
            var bytes = new byte[(int) call(decoder, name(data) + "Length")];
            copy(decoder, "get", data, bytes);
            fields.add(name(data) + "=" + new String(bytes, StandardCharsets.UTF_8));
        }
        return fields;
    }

    private static void copy(Object codec, String verb, Element data, byte[] bytes)
            throws ReflectiveOperationException {
        String method =
                verb + Character.toUpperCase(name(data).charAt(0)) + name(data).substring(1);
        codec.getClass().getMethod(method, byte[].class, int.class, int.class).invoke(codec, bytes, 0, bytes.length);
    }

    private static Object call(Object codec, String method) throws ReflectiveOperationException {
        return codec.getClass().getMethod(method).invoke(codec);
    }

    private static Object codec(String name) throws ReflectiveOperationException {
        return Class.forName(CODECS + name).getConstructor().newInstance();
    }

    private static String name(Element element) {
        return element.getAttribute("name");
    }

    private static List<Element> children(Element parent, String tag) {
        var found = new ArrayList<Element>();
        for (Node node = parent.getFirstChild(); node != null; node = node.getNextSibling()) {
            if (node instanceof Element child && child.getTagName().equals(tag)) {
                found.add(child);
            }
        }
        return found;
    }
}

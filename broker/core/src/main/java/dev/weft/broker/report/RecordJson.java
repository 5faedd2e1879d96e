package dev.weft.broker.report;

import java.lang.reflect.RecordComponent;
import java.util.HexFormat;
import java.util.List;

/** Writes this package's records as JSON, so that a broker in a service's JVM brings no JSON library along. */
final class RecordJson {
    /** Reflection finds a record's accessors anew each time that it is asked. */
    private static final ClassValue<RecordComponent[]> COMPONENTS = new ClassValue<>() {
        @Override
        protected RecordComponent[] computeValue(Class<?> type) {
            return type.getRecordComponents();
        }
    };

    private final StringBuilder out = new StringBuilder();

    private RecordJson() {}

    static String of(Record value) {
        var json = new RecordJson();
        try {
            json.write(value);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The records of a report are public", e);
        }
        return json.out.toString();
    }

    private void write(Object value) throws ReflectiveOperationException {
        String separator = "";
        if (value instanceof Record) {
            out.append('{');
            for (RecordComponent component : COMPONENTS.get(value.getClass())) {
                out.append(separator).append('"').append(component.getName()).append("\":");
                write(component.getAccessor().invoke(value));
                separator = ",";
            }
            out.append('}');
        } else if (value instanceof List<?> items) {
            out.append('[');
            for (Object item : items) {
                out.append(separator);
                write(item);
                separator = ",";
            }
            out.append(']');
        } else if (value instanceof String text) {
            writeText(text);
        } else {
            out.append(value);
        }
    }

    private void writeText(String text) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next < ' ' || next > '~' || next == '"' || next == '\\' || next == '<') {
                out.append("\\u").append(HexFormat.of().toHexDigits(next));
            } else {
                out.append(next);
            }
        }
        out.append('"');
    }
}

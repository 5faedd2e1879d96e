package dev.weft.spring;

import dev.weft.client.Message;
import dev.weft.client.codec.Codec;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.Internal;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import org.springframework.messaging.MessageHeaders;

/** Turns Spring's headers into Weft's, which are text, and back. Listeners and bindings share it. */
@Internal
public final class SpringHeaders {
    /** What the producers of a partitioned binding sent in 0.1.0. */
    public static final String PARTITION = "weft-partition";

    /** Counts from 1. It has the name that Spring Integration gives it. */
    public static final String ATTEMPT = "deliveryAttempt";

    /** Like {@code count:Integer due:Instant}. */
    private static final String TYPES = "weft-header-types";

    /** What tells of a message as it was received. Spring Cloud Stream copies such headers to a function's result. */
    private static final String RECEIVED = "weft_";

    private static final Set<String> NOT_CARRIED = Set.of(
            MessageHeaders.ID,
            MessageHeaders.TIMESTAMP,
            MessageHeaders.REPLY_CHANNEL,
            MessageHeaders.ERROR_CHANNEL,
            ATTEMPT,
            "reactorContext",
            "acknowledgmentCallback",
            "sourceData",
            "spring.cloud.stream.sendto.destination",
            TYPES,
            PARTITION);

    /** No other class is ever made from what a sender says. */
    private static final Map<Class<?>, Function<String, Object>> READERS = Map.of(
            Boolean.class,
            Boolean::valueOf,
            Byte.class,
            Byte::valueOf,
            Short.class,
            Short::valueOf,
            Integer.class,
            Integer::valueOf,
            Long.class,
            Long::valueOf,
            Float.class,
            Float::valueOf,
            Double.class,
            Double::valueOf,
            UUID.class,
            UUID::fromString,
            Instant.class,
            Instant::parse,
            byte[].class,
            text -> Base64.getDecoder().decode(text));

    private SpringHeaders() {}

    /** Those that are meant for the receiver. The map may be changed, like those of the other methods. */
    public static Map<String, String> write(MessageHeaders headers) {
        var written = new LinkedHashMap<String, String>();
        var types = new StringJoiner(" ");
        headers.forEach((name, value) -> {
            if (value != null && isCarried(name)) {
                written.put(
                        name,
                        value instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : value.toString());
                if (READERS.containsKey(value.getClass())) {
                    types.add(name + ":" + value.getClass().getSimpleName());
                }
            }
        });
        String contentType = written.remove(MessageHeaders.CONTENT_TYPE);
        if (contentType != null) {
            written.put(Codec.CONTENT_TYPE, contentType);
        }
        if (types.length() > 0) {
            written.put(TYPES, types.toString());
        }
        return written;
    }

    /** With its place in the stream. */
    public static Map<String, Object> read(StoredMessage stored) {
        Map<String, Object> headers = read(stored.message());
        headers.put(RECEIVED + "sequence", stored.sequence());
        headers.put(RECEIVED + "time", stored.time());
        return headers;
    }

    /** With its subject. */
    public static Map<String, Object> read(Message message) {
        var headers = new HashMap<String, Object>();
        String types = null;
        for (Map.Entry<String, String> header : message.headers().entrySet()) {
            String name = header.getKey();
            switch (name) {
                case TYPES -> types = header.getValue();
                case Codec.CONTENT_TYPE -> headers.put(MessageHeaders.CONTENT_TYPE, header.getValue());
                // Under its own name, it would make the stream drop all but one of a function's results as repeats.
                case Streams.ID -> headers.put(RECEIVED + "id", header.getValue());
                default -> {
                    if (isCarried(name)) {
                        headers.putIfAbsent(name, header.getValue());
                    }
                }
            }
        }
        if (types != null) {
            for (String typed : types.split(" ", -1)) {
                String[] nameAndType = typed.split(":", 2);
                if (nameAndType.length == 2) {
                    headers.computeIfPresent(nameAndType[0], (name, text) -> parse(text.toString(), nameAndType[1]));
                }
            }
        }
        headers.put(RECEIVED + "subject", message.subject());
        return headers;
    }

    private static boolean isCarried(String name) {
        return !NOT_CARRIED.contains(name) && !name.startsWith(RECEIVED) && !name.startsWith("scst_");
    }

    private static Object parse(String text, String type) {
        try {
            return READERS.entrySet().stream()
                    .filter(reader -> reader.getKey().getSimpleName().equals(type))
                    .findFirst()
                    .map(reader -> reader.getValue().apply(text))
                    .orElse(text);
        } catch (IllegalArgumentException | DateTimeException notOfThatType) {
            return text;
        }
    }
}

package dev.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Message;
import dev.weft.client.stream.KeyValueEntry;
import dev.weft.client.stream.StoredMessage;
import dev.weft.fabric.Text;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;

/** How a received message is written. */
public enum BodyFormat {
    /** The body alone. */
    RAW,
    /** The body and a newline. */
    LINE,
    /** The body with its control characters escaped, and a newline. */
    PRINTABLE_LINE,
    /** An object on a line, with the body as {@code text} if it is UTF-8 and else as {@code base64}. */
    JSON_LINE;

    /** What to write for a message, but for the newline. */
    byte[] render(Message message) {
        return render(message, new LinkedHashMap<>());
    }

    /** As JSON it has its sequence number and time too. */
    public byte[] render(StoredMessage stored) {
        Map<String, Object> first = new LinkedHashMap<>();
        if (this == JSON_LINE) {
            first.put("sequence", stored.sequence());
            first.put("time", stored.time().toString());
        }
        return render(stored.message(), first);
    }

    /** As JSON it has its key, revision and time too. */
    public byte[] render(KeyValueEntry entry) {
        Map<String, Object> first = new LinkedHashMap<>();
        first.put("key", entry.key());
        first.put("revision", entry.revision());
        first.put("time", entry.time().toString());
        first.put("deleted", entry.isDeleted());
        return render(entry.value(), first);
    }

    private byte[] render(Message message, Map<String, Object> members) {
        byte[] body = message.payload();
        if (this == JSON_LINE) {
            members.put("subject", message.subject());
            members.put("size", body.length);
            if (!message.headers().isEmpty()) {
                members.put("headers", message.headers());
            }
        }
        return render(body, members);
    }

    private byte[] render(byte[] body, Map<String, Object> firstMembers) {
        return switch (this) {
            case RAW, LINE -> body;
            case PRINTABLE_LINE -> Text.printable(new String(body, UTF_8)).getBytes(UTF_8);
            case JSON_LINE -> json(body, firstMembers).getBytes(UTF_8);
        };
    }

    public boolean endsWithNewline() {
        return this != RAW;
    }

    private static String json(byte[] body, Map<String, Object> object) {
        String text = new String(body, UTF_8);
        if (text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(UTF_8), body)) {
            object.put("text", text);
        } else {
            object.put("base64", Base64.getEncoder().encodeToString(body));
        }
        return JsonLine.of(object);
    }
}

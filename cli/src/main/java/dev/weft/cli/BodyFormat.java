package dev.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.weft.client.Message;
import dev.weft.client.stream.StoredMessage;
import dev.weft.fabric.Text;
import java.util.Arrays;
import java.util.Base64;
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
        return render(message, "");
    }

    /** As JSON it has its sequence number and time too. */
    public byte[] render(StoredMessage stored) {
        return render(
                stored.message(),
                this == JSON_LINE ? "\"sequence\":" + stored.sequence() + ",\"time\":\"" + stored.time() + "\"," : "");
    }

    private byte[] render(Message message, String firstMembers) {
        byte[] body = message.payload();
        return switch (this) {
            case RAW, LINE -> body;
            case PRINTABLE_LINE -> Text.printable(new String(body, UTF_8)).getBytes(UTF_8);
            case JSON_LINE ->
                json(firstMembers, message.subject(), message.headers(), body).getBytes(UTF_8);
        };
    }

    public boolean endsWithNewline() {
        return this != RAW;
    }

    private static String json(String firstMembers, String subject, Map<String, String> headers, byte[] body) {
        String text = new String(body, UTF_8);
        boolean isText = text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(UTF_8), body);
        String content = isText
                ? "\"text\":" + Json.string(text)
                : "\"base64\":\"" + Base64.getEncoder().encodeToString(body) + "\"";
        return "{" + firstMembers + "\"subject\":" + Json.string(subject) + ",\"size\":" + body.length + ","
                + json(headers) + content + "}";
    }

    private static String json(Map<String, String> headers) {
        return headers.isEmpty()
                ? ""
                : headers.entrySet().stream()
                        .map(header -> Json.string(header.getKey()) + ":" + Json.string(header.getValue()))
                        .collect(joining(",", "\"headers\":{", "},"));
    }
}

package dev.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.internal.message.Headers;
import java.util.Map;
import java.util.Optional;

/** A received message. It is the receiver's to keep, and needs no release. */
public final class Message {
    private final String subject;
    private final byte[] payload;
    private final Map<String, String> headers;

    /** Keeps the array itself. */
    public Message(String subject, byte[] payload) {
        this(subject, payload, Map.of());
    }

    /** Keeps the array and the map themselves. */
    public Message(String subject, byte[] payload, Map<String, String> headers) {
        this.headers = headers;
        this.subject = subject;
        this.payload = payload;
    }

    /** The subject that it was published to. A reply has that of its request. */
    public String subject() {
        return subject;
    }

    /** The array itself, which no other subscription shares. */
    public byte[] payload() {
        return payload;
    }

    /** In the order in which they were set. */
    public Map<String, String> headers() {
        return headers;
    }

    /** The subject that its publisher gave to {@link Payload#withReplyTo}. */
    public Optional<String> replyTo() {
        return Optional.ofNullable(Headers.replyToOf(headers));
    }

    /** The payload, read as UTF-8. */
    public String text() {
        return new String(payload, UTF_8);
    }

    @Override
    public String toString() {
        return "Message[" + subject + ", " + payload.length + " bytes]";
    }
}

package dev.weft.nats.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import java.util.stream.Stream;

/** What a client can be told with {@code -ERR}. Clients match these texts, and some give up for good on any other. */
public enum Failure {
    /** The connection is closed with no text. */
    MALFORMED(""),
    UNKNOWN_OPERATION("Unknown Protocol Operation"),
    PAYLOAD_TOO_LARGE("Maximum Payload Violation"),
    LINE_TOO_LONG("maximum control line exceeded"),
    BAD_PROTOCOL("invalid client protocol"),
    NEEDS_HEADERS("no responders requires headers support"),
    UNAUTHORIZED("Authorization Violation"),
    LOGIN_TIMEOUT("Authentication Timeout"),
    /** The one after which every client reconnects, and tells its application. So it also stands for a gap. */
    STALE("Stale Connection"),
    TOO_MANY_CONNECTIONS("maximum connections exceeded"),
    TOO_MANY_SUBSCRIPTIONS("maximum subscriptions exceeded"),
    BAD_PATTERN("Invalid Subject"),
    BAD_SUBJECT("Invalid Publish Subject"),
    PUBLISH_DENIED("Permissions Violation for Publish to \"%s\""),
    REPLY_DENIED("Permissions Violation for Publish with Reply of \"%s\""),
    SUBSCRIPTION_DENIED("Permissions Violation for Subscription to \"%s\""),
    MEMBERSHIP_DENIED("Permissions Violation for Subscription to \"%s\" using queue \"%s\"");

    private final String text;

    Failure(String text) {
        this.text = text;
    }

    /** The line to send, for the names that its text has places for. */
    public byte[] line(byte[]... names) {
        Object[] texts = Stream.of(names)
                .map(name -> Text.printable(new String(name, UTF_8)))
                .toArray();
        return (text.isEmpty() ? "" : "-ERR '" + text.formatted(texts) + "'\r\n").getBytes(UTF_8);
    }
}

package dev.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A received message. It is the receiver's to keep, and needs no release. */
public final class Message {
    private final String subject;
    private final byte[] payload;

    /** Keeps the array itself. */
    public Message(String subject, byte[] payload) {
        this.subject = subject;
        this.payload = payload;
    }

    /** The subject that it was published to. */
    public String subject() {
        return subject;
    }

    /** The array itself, which no other subscription shares. */
    public byte[] payload() {
        return payload;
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

package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.Wire;

/** A valid subject, encoded once for all the messages that are published to it. */
final class Topic {
    final String name;
    final byte[] subject;
    final byte[] envelope;

    /** Throws a {@link WeftException} if the name is no subject. */
    Topic(String name, long publisherId) {
        this.name = name;
        try {
            subject = Subjects.requireSubject(name);
        } catch (IllegalArgumentException e) {
            throw new WeftException(WeftException.Reason.BAD_SUBJECT, e.getMessage());
        }
        envelope = MessageView.envelope(publisherId, subject);
    }

    boolean isLarge(byte[] payload) {
        return !Outbound.fitsRecord(envelope.length, payload.length);
    }

    int cost(byte[] payload) {
        return Wire.cost(envelope.length) + payload.length;
    }

    static WeftException tooLarge(byte[] payload, int limit) {
        return new WeftException(
                WeftException.Reason.TOO_LARGE,
                "The message has %d bytes, and the broker takes at most %d. Split it, or raise the broker's max-message."
                        .formatted(payload.length, limit));
    }
}

package dev.weft.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.protocol.Body;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Where a message goes and what kind it is, encoded once for all the messages that have this in common. */
final class Topic implements Envelope.Fields {
    private static final byte[] NO_SUBJECT = {};

    final String name;
    final byte[] subject;
    final Kind kind;
    final byte[] envelope;

    /** Whether its messages get numbers, and are kept until they are confirmed. Those between stores may be lost. */
    final boolean isNumbered;

    /** Messages with equal series stay in order: those of one subject, or of one call. */
    final Object series;

    private final long target;
    private final long callId;
    private final int argument;
    private final int headersLength;
    private @Nullable Topic stored;

    private Topic(String name, byte[] subject, Kind kind, long target, long callId, int argument, int headersLength) {
        this.name = name;
        this.subject = subject;
        this.kind = kind;
        this.target = target;
        this.callId = callId;
        this.argument = argument;
        this.headersLength = headersLength;
        isNumbered = kind == Kind.PUBLISH && !StreamSubjects.isReserved(subject, subject.length);
        series = Envelope.isDirect(kind) ? new CallKey(target, callId) : name;
        envelope = Envelope.of(kind, subject, target, callId, argument, headersLength);
    }

    /** For publishing. Throws a {@link WeftException} if the name is no subject. */
    static Topic of(String name) {
        try {
            return new Topic(name, Subjects.requireSubject(name), Kind.PUBLISH, 0, 0, 0, 0);
        } catch (IllegalArgumentException e) {
            throw new WeftException(Reason.BAD_SUBJECT, e.getMessage());
        }
    }

    /** For a message to the other end of a call. */
    static Topic of(Kind kind, CallKey call) {
        return new Topic("", NO_SUBJECT, kind, call.partner(), call.id(), 0, 0);
    }

    static Topic ofEnvelope(byte[] envelope) {
        MessageView view = MessageView.of(envelope);
        var subject = new byte[view.subjectLength()];
        view.copySubject(subject);
        return new Topic(
                new String(subject, UTF_8),
                subject,
                view.kind(),
                view.target(),
                view.callId(),
                view.argument(),
                view.headersLength());
    }

    /** With an envelope of its own, so that its message joins no run. */
    Topic copy() {
        return new Topic(name, subject, kind, target, callId, argument, headersLength);
    }

    /** For a message that its stream gets another way. A race here only makes a second one. */
    Topic stored() {
        Topic known = stored;
        if (known == null) {
            known = new Topic(name, subject, kind, target, MessageNumber.STORED, argument, headersLength);
            stored = known;
        }
        return known;
    }

    /** Whether its requests store messages, or ask where their stream is. */
    boolean isForStoring() {
        return StreamSubjects.isPut(subject, subject.length) || name.equals(StreamSubjects.FIND);
    }

    /** For another kind of message to this subject. */
    Topic as(Kind otherKind, long otherCallId, int otherArgument) {
        return new Topic(name, subject, otherKind, 0, otherCallId, otherArgument, 0);
    }

    /** Throws a {@link WeftException} if no broker could take so much. */
    Outgoing carry(Payload payload) {
        byte[] headers = HeaderCodec.encode(payload.headers());
        List<ByteBuffer> parts = payload.parts();
        long length = 0;
        for (ByteBuffer part : parts) {
            length += part.limit();
        }
        if (length > Wire.MAX_MESSAGE_LENGTH) {
            throw tooLarge(length, Wire.MAX_MESSAGE_LENGTH);
        }
        Body body = Body.of(headers, parts);
        if (headers.length == 0) {
            return new Outgoing(this, body);
        }
        String key = kind == Kind.PUBLISH ? payload.headers().get(Payload.KEY) : null;
        return new Outgoing(
                new Topic(name, subject, kind, target, callId, key == null ? argument : hash(key), headers.length),
                body);
    }

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    public long callId() {
        return callId;
    }

    @Override
    public int argument() {
        return argument;
    }

    @Override
    public int headersLength() {
        return headersLength;
    }

    @Override
    public int length() {
        return envelope.length;
    }

    /** Whether a hold on its subject applies. */
    boolean canBeHeld() {
        return kind == Kind.PUBLISH || Envelope.isRequest(kind);
    }

    boolean isLarge(Body body) {
        return !Outbound.fitsRecord(envelope.length, body.length());
    }

    int cost(Body body) {
        return Wire.cost(envelope.length) + body.length();
    }

    /** Why a broker with this limit would not take the body, if it would not. */
    @Nullable
    WeftException refusalOf(Body body, int limit) {
        return body.length() - headersLength > limit ? tooLarge(body.length() - headersLength, limit) : null;
    }

    static WeftException tooLarge(long length, int limit) {
        return new WeftException(
                Reason.TOO_LARGE,
                "The message has %d bytes, and the broker takes at most %d. Split it, or raise the broker's max-message."
                        .formatted(length, limit));
    }

    private static int hash(String key) {
        var crc = new CRC32C();
        crc.update(key.getBytes(UTF_8));
        return crc.getValue() == 0 ? 1 : (int) crc.getValue();
    }
}

package dev.weft.client.internal.message;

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
import org.jspecify.annotations.Nullable;

/** Where a message goes and what kind it is, encoded once for all the messages that have this in common. */
public final class Topic implements Envelope.Fields {
    private static final Topic OF_CALL =
            new Topic(Subject.NONE, Envelope.of(Kind.REPLY, new byte[0], 0, 0, 0, 0), Kind.REPLY, 0, 0, 0, 0);

    public final Subject subject;
    public final Kind kind;
    public final byte[] envelope;

    /** Whether its messages get numbers, and are kept until they are confirmed. Those between stores may be lost. */
    public final boolean isNumbered;

    /** The direct lane that a request was written to, or zero, and where. Each request has a topic of its own. */
    public long laneId;

    public long lanePosition;

    private final long target;
    private final long callId;
    private final int argument;
    private final int headersLength;

    // The latest that were made from it, so that like messages share an envelope, and so a run. A race here only makes
    // a second one.
    private @Nullable Topic stored;
    private @Nullable Topic withHeaders;

    private Topic(
            Subject subject, byte[] envelope, Kind kind, long target, long callId, int argument, int headersLength) {
        this.subject = subject;
        this.envelope = envelope;
        this.kind = kind;
        this.target = target;
        this.callId = callId;
        this.argument = argument;
        this.headersLength = headersLength;
        isNumbered = kind == Kind.PUBLISH && !subject.isReserved;
    }

    /** For publishing. Throws a {@link WeftException} if the name is no subject. */
    public static Topic of(String name) {
        try {
            byte[] bytes = Subjects.requireSubject(name);
            return new Topic(
                    new Subject(name, bytes), Envelope.of(Kind.PUBLISH, bytes, 0, 0, 0, 0), Kind.PUBLISH, 0, 0, 0, 0);
        } catch (IllegalArgumentException e) {
            throw new WeftException(Reason.BAD_SUBJECT, e.getMessage());
        }
    }

    /** For a message to the other end of a call. */
    public static Topic of(Kind kind, CallKey call) {
        return OF_CALL.with(kind, call.partner(), call.id(), 0, 0);
    }

    /** For the error that ends a call. Its argument is 1 if the request is at fault. */
    public static Topic ofError(CallKey call, boolean isBadRequest) {
        return OF_CALL.with(Kind.ERROR, call.partner(), call.id(), isBadRequest ? 1 : 0, 0);
    }

    public static Topic ofEnvelope(byte[] envelope) {
        MessageView view = MessageView.of(envelope);
        var bytes = new byte[view.subjectLength()];
        view.copySubject(bytes);
        return new Topic(
                new Subject(new String(bytes, UTF_8), bytes),
                envelope,
                view.kind(),
                view.target(),
                view.callId(),
                view.argument(),
                view.headersLength());
    }

    public String name() {
        return subject.name;
    }

    /** Messages with equal series stay in order: those of one subject, or of one call. */
    public Object series() {
        return Envelope.isDirect(kind) ? new CallKey(target, callId) : subject.name;
    }

    /** With an envelope of its own, so that its message joins no run. */
    public Topic copy() {
        return with(kind, target, callId, argument, headersLength);
    }

    /** For a message that its stream gets another way. */
    public Topic stored() {
        Topic known = stored;
        if (known == null) {
            known = with(kind, target, MessageNumber.STORED, argument, headersLength);
            stored = known;
        }
        return known;
    }

    /** Whether its requests store messages, or ask where their stream is. */
    public boolean isForStoring() {
        return subject.isReserved
                && (StreamSubjects.isPut(subject.bytes, subject.bytes.length) || name().equals(StreamSubjects.FIND));
    }

    /** For another kind of message to this subject. */
    public Topic as(Kind otherKind, long otherCallId, int otherArgument) {
        return with(otherKind, 0, otherCallId, otherArgument, 0);
    }

    /** Throws a {@link WeftException} if no broker could take so much. */
    public Outgoing carry(Payload payload) {
        byte[] headers = HeaderCodec.encode(payload.headers());
        List<ByteBuffer> parts = payload.parts();
        long length = Outgoing.lengthOf(parts);
        if (length > Wire.MAX_MESSAGE_LENGTH) {
            throw tooLarge(length, Wire.MAX_MESSAGE_LENGTH);
        }
        Body body = Body.of(headers, parts);
        if (headers.length == 0) {
            return new Outgoing(this, body);
        }
        int keyed = kind == Kind.PUBLISH ? HeaderCodec.keyHash(headers) : argument;
        Topic known = withHeaders;
        if (known == null || known.argument != keyed || known.headersLength != headers.length) {
            known = with(kind, target, callId, keyed, headers.length);
            withHeaders = known;
        }
        return new Outgoing(known, body);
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
    public boolean canBeHeld() {
        return kind == Kind.PUBLISH || Envelope.isRequest(kind);
    }

    public boolean isLarge(Body body) {
        return !Outbound.fitsRecord(envelope.length, body.length());
    }

    public int cost(Body body) {
        return Wire.cost(envelope.length) + body.length();
    }

    /** Why a broker with this limit would not take the body, if it would not. */
    @Nullable
    public WeftException refusalOf(Body body, int limit) {
        return body.length() - headersLength > limit ? tooLarge(body.length() - headersLength, limit) : null;
    }

    public static WeftException tooLarge(long length, int limit) {
        return new WeftException(
                Reason.TOO_LARGE,
                "The message has %d bytes, and the broker takes at most %d. Split it, or raise the broker's max-message."
                        .formatted(length, limit));
    }

    private Topic with(Kind otherKind, long otherTarget, long otherCallId, int otherArgument, int otherHeadersLength) {
        byte[] other = Envelope.like(envelope, otherKind, otherTarget, otherCallId, otherArgument, otherHeadersLength);
        return new Topic(subject, other, otherKind, otherTarget, otherCallId, otherArgument, otherHeadersLength);
    }
}

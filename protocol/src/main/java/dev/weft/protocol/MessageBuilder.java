package dev.weft.protocol;

import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.MessageEncoder;
import dev.weft.protocol.stream.Slice;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Makes messages for an endpoint that has no session, in one buffer that it uses again. */
public final class MessageBuilder {
    private static final int BARE_ENVELOPE = Envelope.of(Kind.PUBLISH, new byte[0], 0, 0, 0, 0).length;

    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[Wire.MAX_RECORD_LENGTH]);
    private final UnsafeBuffer kept = new UnsafeBuffer(new byte[0]);
    private final MessageEncoder encoder = new MessageEncoder();
    private final RecordWriter writer = new RecordWriter();
    private final RecordReader reader = new RecordReader();
    private final MessageView built = new MessageView();
    private final MessageView viewed = new MessageView();

    /** Whether a body fits its record. */
    public static boolean fits(byte[] subject, Slice body) {
        return Outbound.fitsRecord(BARE_ENVELOPE + subject.length, body.length());
    }

    /** The view is good until the next call. A body that does not fit the record is copied, and becomes a large payload. */
    public MessageView build(
            Kind kind, byte[] subject, long publisherId, long target, long callId, int argument, Slice body) {
        boolean fits = fits(subject, body);
        int length = fits ? body.length() : 0;
        writer.begin(encoder, buffer, 0)
                .target(target)
                .publisherId(publisherId)
                .callId(callId)
                .stamp(0)
                .argument(argument)
                .headersLength(body.headersLength())
                .kind(kind)
                .putSubject(subject, 0, subject.length);
        int at = encoder.limit();
        buffer.putShort(at, (short) (Wire.PAYLOAD_PREFIX_LENGTH + length), Envelope.ORDER);
        at += MessageEncoder.payloadsHeaderLength();
        buffer.putShort(at, (short) length, Envelope.ORDER);
        buffer.putBytes(at + Wire.PAYLOAD_PREFIX_LENGTH, body.array(), body.offset(), length);
        encoder.limit(at + Wire.PAYLOAD_PREFIX_LENGTH + length);
        writer.end(encoder);
        return wrap(
                built,
                buffer,
                encoder.limit(),
                fits
                        ? null
                        : new LargePayload(
                                Arrays.copyOfRange(body.array(), body.offset(), body.offset() + body.length())));
    }

    /** A view of a record that was kept, which is good until the next call of this method. */
    public MessageView view(byte[] record, int length, @Nullable LargePayload large) {
        kept.wrap(record);
        return wrap(viewed, kept, length, large);
    }

    private MessageView wrap(MessageView view, UnsafeBuffer record, int length, @Nullable LargePayload large) {
        reader.wrap(record, 0, length).next();
        view.wrap(reader);
        view.large(large);
        return view;
    }
}

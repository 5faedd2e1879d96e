package dev.weft.protocol;

import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.MessageEncoder;
import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;

/** Makes and changes envelopes. An envelope is the record of one message with an empty payload. */
public final class Envelope {
    static final ByteOrder ORDER = MessageEncoder.BYTE_ORDER;
    static final int TARGET_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.targetEncodingOffset();
    static final int PUBLISHER_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.publisherIdEncodingOffset();
    static final int STAMP_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.stampEncodingOffset();

    private static final byte[] ONE_EMPTY_PAYLOAD = new byte[Wire.PAYLOAD_PREFIX_LENGTH];
    private static final int FIXED_LENGTH = Wire.RECORD_HEADER_LENGTH
            + MessageEncoder.BLOCK_LENGTH
            + MessageEncoder.subjectHeaderLength()
            + MessageEncoder.payloadsHeaderLength()
            + Wire.PAYLOAD_PREFIX_LENGTH;

    private Envelope() {}

    /** The fields are those of the Message record. */
    public static byte[] of(Kind kind, byte[] subject, long target, long callId, int argument, int headersLength) {
        var envelope = new byte[FIXED_LENGTH + subject.length];
        var writer = new RecordWriter();
        writer.end(writer.begin(new MessageEncoder(), new UnsafeBuffer(envelope), 0)
                .target(target)
                .callId(callId)
                .argument(argument)
                .headersLength(headersLength)
                .kind(kind)
                .putSubject(subject, 0, subject.length)
                .putPayloads(ONE_EMPTY_PAYLOAD, 0, ONE_EMPTY_PAYLOAD.length));
        return envelope;
    }

    /** Whether messages of this kind go to one client, and not by their subject. */
    public static boolean isDirect(Kind kind) {
        return kind.value() > Kind.STREAM_REQUEST.value();
    }

    public static boolean isRequest(Kind kind) {
        return kind == Kind.REQUEST || kind == Kind.STREAM_REQUEST;
    }

    /** Sets the lengths in a record that was copied from a run, now that it has other payloads. */
    public static void resize(byte[] record, int payloadsAt, int length) {
        putLength(record, 0, length);
        putLength(record, payloadsAt - MessageEncoder.payloadsHeaderLength(), length - payloadsAt);
    }

    /** The length of the payload whose prefix is at this index. */
    public static int payloadLength(byte[] payloads, int index) {
        return (payloads[index] & 0xFF) | (payloads[index + 1] & 0xFF) << 8;
    }

    private static void putLength(byte[] record, int at, int length) {
        record[at] = (byte) length;
        record[at + 1] = (byte) (length >> 8);
    }
}

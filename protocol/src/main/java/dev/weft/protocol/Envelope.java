package dev.weft.protocol;

import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.MessageEncoder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Makes and changes envelopes. An envelope is the record of one message with an empty payload. */
public final class Envelope {
    static final ByteOrder ORDER = MessageEncoder.BYTE_ORDER;
    static final int TARGET_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.targetEncodingOffset();
    static final int PUBLISHER_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.publisherIdEncodingOffset();
    static final int STAMP_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.stampEncodingOffset();

    private static final int ARGUMENT_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.argumentEncodingOffset();
    private static final int HEADERS_LENGTH_AT =
            Wire.RECORD_HEADER_LENGTH + MessageEncoder.headersLengthEncodingOffset();
    private static final int KIND_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.kindEncodingOffset();
    static final int CALL_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.callIdEncodingOffset();

    static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ORDER);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ORDER);
    private static final byte[] ONE_EMPTY_PAYLOAD = new byte[Wire.PAYLOAD_PREFIX_LENGTH];
    private static final int FIXED_LENGTH = Wire.RECORD_HEADER_LENGTH
            + MessageEncoder.BLOCK_LENGTH
            + MessageEncoder.subjectHeaderLength()
            + MessageEncoder.payloadsHeaderLength()
            + Wire.PAYLOAD_PREFIX_LENGTH;

    /** What an envelope says, for a lane, whose records have none. */
    public interface Fields {
        Kind kind();

        long callId();

        int argument();

        int headersLength();

        /** Of the envelope itself. */
        int length();
    }

    private Envelope() {}

    /** The record as a publisher would have sent it: with its id, and with this run of payloads if there is one. */
    public static byte[] from(long publisherId, byte[] envelope, byte @Nullable [] payloads) {
        int payloadsAt = envelope.length - Wire.PAYLOAD_PREFIX_LENGTH;
        byte[] record = Arrays.copyOf(envelope, payloads == null ? envelope.length : payloadsAt + payloads.length);
        if (payloads != null) {
            System.arraycopy(payloads, 0, record, payloadsAt, payloads.length);
            resize(record, payloadsAt, record.length);
        }
        new UnsafeBuffer(record).putLong(PUBLISHER_AT, publisherId, ORDER);
        return record;
    }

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

    /** Like {@link #of}, with the subject of another envelope. */
    public static byte[] like(byte[] other, Kind kind, long target, long callId, int argument, int headersLength) {
        byte[] envelope = other.clone();
        envelope[KIND_AT] = (byte) kind.value();
        LONGS.set(envelope, TARGET_AT, target);
        LONGS.set(envelope, CALL_AT, callId);
        INTS.set(envelope, ARGUMENT_AT, argument);
        INTS.set(envelope, HEADERS_LENGTH_AT, headersLength);
        return envelope;
    }

    /** The argument of a message with this key, by which a keyed group chooses a member. It is never zero. */
    public static int keyHash(byte[] key, int offset, int length) {
        var crc = new CRC32C();
        crc.update(key, offset, length);
        return crc.getValue() == 0 ? 1 : (int) crc.getValue();
    }

    /** Whether messages of this kind go to one client, and not by their subject. */
    public static boolean isDirect(Kind kind) {
        return kind.value() > Kind.STREAM_REQUEST.value();
    }

    /** Whether this can be the whole answer to a request. */
    public static boolean endsCall(Kind kind) {
        return kind == Kind.REPLY || kind == Kind.COMPLETE || kind == Kind.ERROR;
    }

    public static boolean isRequest(Kind kind) {
        return kind == Kind.REQUEST || kind == Kind.STREAM_REQUEST;
    }

    /** Sets the lengths in a record that was copied from a run, now that it has other payloads. */
    public static void resize(byte[] record, int payloadsAt, int length) {
        putLength(record, 0, length);
        putLength(record, payloadsAt - MessageEncoder.payloadsHeaderLength(), length - payloadsAt);
    }

    public static void setCallId(byte[] record, long callId) {
        LONGS.set(record, CALL_AT, callId);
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

package dev.weft.protocol;

import dev.weft.protocol.sbe.MessageDecoder;
import dev.weft.protocol.sbe.MessageEncoder;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Reads a Message record where it lies. A view is good only during the call that it is passed to. */
public final class MessageView {
    private static final byte[] NOTHING = {};

    private final MessageDecoder decoder = new MessageDecoder();
    private int offset;
    private int length;
    private int subjectOffset;
    private int subjectLength;
    private int payloadLength;
    private long publishedNs;

    /** The record of a message with no payload yet. */
    public static byte[] envelope(long publisherId, byte[] subject) {
        var buffer = new UnsafeBuffer(new byte[Wire.RECORD_HEADER_LENGTH + 32 + subject.length]);
        var writer = new RecordWriter();
        int length = writer.end(writer.begin(new MessageEncoder(), buffer, 0)
                .publisherId(publisherId)
                .putSubject(subject, 0, subject.length)
                .putReplyTo(NOTHING, 0, 0)
                .putGroups(NOTHING, 0, 0)
                .putHeaders(NOTHING, 0, 0)
                .putPayload(NOTHING, 0, 0));
        return Arrays.copyOf(buffer.byteArray(), length);
    }

    void wrap(RecordReader record) {
        offset = record.offset();
        length = record.length();
        decoder.wrap(record.buffer(), offset + Wire.RECORD_HEADER_LENGTH, record.blockLength(), Wire.NEWEST_VERSION);
        subjectOffset = decoder.limit() + MessageDecoder.subjectHeaderLength();
        subjectLength = decoder.skipSubject();
        decoder.skipReplyTo();
        decoder.skipGroups();
        decoder.skipHeaders();
        payloadLength = decoder.skipPayload();
        if (record.blockLength() < MessageDecoder.BLOCK_LENGTH || decoder.limit() != offset + length) {
            throw new ProtocolException("the parts of a message do not add up to its length");
        }
        if (subjectLength > Subjects.MAX_LENGTH) {
            throw new ProtocolException("a subject has " + subjectLength + " bytes");
        }
    }

    long stamp() {
        return decoder.stamp();
    }

    void publishedNs(long localNs) {
        publishedNs = localNs;
    }

    /** When the message was published, on this host's clock; or zero if it is no latency sample. */
    public long publishedNs() {
        return publishedNs;
    }

    public DirectBuffer buffer() {
        return decoder.buffer();
    }

    public int offset() {
        return offset;
    }

    /** The length of the whole record. */
    public int length() {
        return length;
    }

    public int subscriptionId() {
        return decoder.subscriptionId();
    }

    public int subjectLength() {
        return subjectLength;
    }

    /** Whether the subject is the first {@code knownLength} bytes of {@code known}. */
    public boolean hasSubject(DirectBuffer known, int knownLength) {
        if (knownLength != subjectLength) {
            return false;
        }
        DirectBuffer buffer = buffer();
        int at = 0;
        for (; at + Long.BYTES <= knownLength; at += Long.BYTES) {
            if (buffer.getLong(subjectOffset + at) != known.getLong(at)) {
                return false;
            }
        }
        for (; at < knownLength; at++) {
            if (buffer.getByte(subjectOffset + at) != known.getByte(at)) {
                return false;
            }
        }
        return true;
    }

    public void copySubject(byte[] destination) {
        buffer().getBytes(subjectOffset, destination, 0, subjectLength);
    }

    /** Where the subject starts, counted from the start of the record. */
    public int subjectStart() {
        return subjectOffset - offset;
    }

    public int payloadLength() {
        return payloadLength;
    }

    public byte[] copyPayload() {
        var payload = new byte[payloadLength];
        buffer().getBytes(offset + length - payloadLength, payload);
        return payload;
    }
}

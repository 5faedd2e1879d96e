package dev.weft.protocol;

import dev.weft.protocol.sbe.RecordHeaderDecoder;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.sbe.MessageDecoderFlyweight;

/** Steps through the records of a frame. */
final class RecordReader {
    private final RecordHeaderDecoder header = new RecordHeaderDecoder();
    private final UnsafeBuffer body = new UnsafeBuffer();
    private int offset;
    private int length;
    private int limit;

    RecordReader wrap(DirectBuffer buffer, int start, int end) {
        header.wrap(buffer, start);
        offset = start;
        length = 0;
        limit = end;
        return this;
    }

    /** Moves to the next record, if there is one. */
    boolean next() {
        offset += length;
        if (offset == limit) {
            return false;
        }
        if (limit - offset < Wire.RECORD_HEADER_LENGTH) {
            throw new ProtocolException("a frame ends inside a record's header");
        }
        length = header.wrap(header.buffer(), offset).recordLength();
        if (length < Wire.RECORD_HEADER_LENGTH + header.blockLength() || length > limit - offset) {
            throw new ProtocolException("a record's length does not fit its frame");
        }
        return true;
    }

    int templateId() {
        return header.templateId();
    }

    int blockLength() {
        return header.blockLength();
    }

    DirectBuffer buffer() {
        return header.buffer();
    }

    int offset() {
        return offset;
    }

    int length() {
        return length;
    }

    /** Points a decoder at the record alone, so that a wrong length inside it cannot reach its neighbours. */
    <T extends MessageDecoderFlyweight> T read(T decoder) {
        if (blockLength() < decoder.sbeBlockLength()) {
            throw new ProtocolException("a record of type " + templateId() + " is too short");
        }
        body.wrap(buffer(), offset + Wire.RECORD_HEADER_LENGTH, length - Wire.RECORD_HEADER_LENGTH);
        decoder.wrap(body, 0, blockLength(), Wire.NEWEST_VERSION);
        return decoder;
    }

    /** Takes the values from the record with a function that does nothing else, so that what goes wrong there is the sender's fault. */
    <T extends MessageDecoderFlyweight, R> R decode(T decoder, Function<T, R> values) {
        read(decoder);
        try {
            return values.apply(decoder);
        } catch (RuntimeException e) {
            throw ProtocolException.ofDecoding(e);
        }
    }

    /** Checks that the one variable field of the record that was just read lies within it, without allocating. */
    void requireLastField(MessageDecoderFlyweight decoder) {
        int start = decoder.limit() + Short.BYTES;
        if (start > body.capacity() || body.getChar(decoder.limit(), Envelope.ORDER) > body.capacity() - start) {
            throw new ProtocolException("a field does not fit its record");
        }
    }
}

package dev.weft.protocol;

import dev.weft.protocol.sbe.RecordHeaderEncoder;
import org.agrona.MutableDirectBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;

/** Puts a record header in front of what an SBE encoder writes. */
final class RecordWriter {
    private final RecordHeaderEncoder header = new RecordHeaderEncoder();

    /** Points the encoder at the body of a record that starts at the offset. */
    <T extends MessageEncoderFlyweight> T begin(T encoder, MutableDirectBuffer buffer, int offset) {
        header.wrap(buffer, offset).templateId((short) encoder.sbeTemplateId()).blockLength((short)
                encoder.sbeBlockLength());
        encoder.wrap(buffer, offset + Wire.RECORD_HEADER_LENGTH);
        return encoder;
    }

    /** Completes the header once the body is written, and returns the record's length. */
    int end(MessageEncoderFlyweight encoder) {
        int length = Wire.RECORD_HEADER_LENGTH + encoder.encodedLength();
        header.recordLength(length);
        return length;
    }
}

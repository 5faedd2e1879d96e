package dev.weft.protocol;

import dev.weft.protocol.sbe.Flag;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;

/** Encodes one record at a time, and appends it to a session. */
final class RecordAppender {
    private final Session session;
    private final RecordWriter writer = new RecordWriter();
    private final ExpandableArrayBuffer scratch = new ExpandableArrayBuffer();

    RecordAppender(Session session) {
        this.session = session;
    }

    <T extends MessageEncoderFlyweight> T begin(T encoder) {
        return writer.begin(encoder, scratch, 0);
    }

    void write(MessageEncoderFlyweight record) {
        int length = writer.end(record);
        if (session.endReason() == null) {
            int offset = session.append(length);
            session.buffer().putBytes(offset, scratch.byteArray(), 0, length);
        }
    }

    static Flag flag(boolean value) {
        return value ? Flag.YES : Flag.NO;
    }
}

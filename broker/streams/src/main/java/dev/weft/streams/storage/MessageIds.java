package dev.weft.streams.storage;

import dev.weft.client.internal.stream.Decoder;
import dev.weft.client.stream.Ids;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.stream.Slice;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The latest ids of a stream's messages. A repeat has the id of an earlier message, and its subject or its payload. One that has neither
 * is another message, which got the id when headers were passed on, and is remembered by its id and subject together.
 */
public final class MessageIds {
    private static final int MAX = 65_536;

    private final Map<String, Seen> seen = new LinkedHashMap<>();

    /** A message's id, and the checksums of its subject and payload. */
    public record Id(String text, int subjectCrc, int payloadCrc) {
        /** A bad id counts as none. Only a durable publish can be refused for it. */
        public static @Nullable Id of(byte[] subject, Slice message) {
            String text = Decoder.headersOf(message).get(Streams.ID);
            return text == null || Ids.refusalOf(text) != null
                    ? null
                    : new Id(
                            text,
                            crc(subject, 0, subject.length),
                            crc(message.array(), message.payloadOffset(), message.payloadLength()));
        }

        private String withSubject() {
            return text + "\0" + subjectCrc;
        }

        private static int crc(byte[] bytes, int offset, int length) {
            var crc = new CRC32C();
            crc.update(bytes, offset, length);
            return (int) crc.getValue();
        }
    }

    /** The checksums are zero if the state was saved without them. */
    private record Seen(long sequence, int subjectCrc, int payloadCrc) {
        boolean isRepeatedBy(Id id) {
            return subjectCrc == id.subjectCrc || payloadCrc == id.payloadCrc || subjectCrc == 0;
        }
    }

    /** That of the message which this one repeats, if any. */
    public @Nullable Long sequenceOf(Id id) {
        Seen first = seen.get(id.text);
        Seen repeated = first != null && first.isRepeatedBy(id) ? first : seen.get(id.withSubject());
        return repeated == null ? null : repeated.sequence;
    }

    public void add(Id id, long sequence) {
        Seen first = seen.get(id.text);
        String key = first == null || first.isRepeatedBy(id) ? id.text : id.withSubject();
        Deduplicator.remember(seen, key, new Seen(sequence, id.subjectCrc, id.payloadCrc), MAX);
    }

    void forgetBefore(long sequence) {
        seen.values().removeIf(each -> each.sequence < sequence);
    }

    void save(DataOutput out) throws IOException {
        out.writeInt(seen.size());
        for (Map.Entry<String, Seen> each : seen.entrySet()) {
            out.writeUTF(each.getKey());
            out.writeLong(each.getValue().sequence);
        }
        for (Seen each : seen.values()) {
            out.writeInt(each.subjectCrc);
            out.writeInt(each.payloadCrc);
        }
    }

    /** It reads the end of the state. */
    void load(DataInputStream in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            seen.put(in.readUTF(), new Seen(in.readLong(), 0, 0));
        }
        if (in.available() > 0) {
            for (Map.Entry<String, Seen> each : seen.entrySet()) {
                each.setValue(new Seen(each.getValue().sequence, in.readInt(), in.readInt()));
            }
        }
    }
}

package dev.weft.client.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Payload;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.EncodedHeaders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Headers as they lead a payload: each name and each value is a 16-bit length and that much UTF-8. */
public final class HeaderCodec {
    private static final byte[] NONE = {};
    private static final byte[] KEY = Payload.KEY.getBytes(UTF_8);

    private HeaderCodec() {}

    public static byte[] encode(Map<String, String> headers) {
        if (headers instanceof Headers encoded) {
            return encoded.bytes;
        }
        if (headers.isEmpty()) {
            return NONE;
        }
        var texts = new ArrayList<byte[]>(2 * headers.size());
        int length = 0;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            byte[] name = header.getKey().getBytes(UTF_8);
            byte[] value = header.getValue().getBytes(UTF_8);
            texts.add(name);
            texts.add(value);
            length += 2 * Short.BYTES + name.length + value.length;
        }
        var out = new byte[length];
        int at = 0;
        for (byte[] text : texts) {
            at = put(out, at, text);
        }
        return out;
    }

    /** A header that runs past the end is left out, so that no publisher can end a subscription. */
    public static Map<String, String> decode(byte[] encoded) {
        var headers = new LinkedHashMap<String, String>();
        for (int at = 0, end; (end = EncodedHeaders.endOf(encoded, at, encoded.length)) > 0; at = end) {
            headers.put(textAt(encoded, at), textAt(encoded, EncodedHeaders.skip(encoded, at)));
        }
        return Collections.unmodifiableMap(headers);
    }

    /** Adds a header behind the others. */
    static byte[] append(byte[] encoded, byte[] name, byte[] value) {
        byte[] longer = Arrays.copyOf(encoded, encoded.length + 2 * Short.BYTES + name.length + value.length);
        put(longer, put(longer, encoded.length, name), value);
        return longer;
    }

    /** Where the value of the last header of this name is, or -1. */
    static int find(byte[] encoded, byte[] name) {
        Bytes value = EncodedHeaders.find(Bytes.of(encoded), name);
        return value == null ? -1 : value.offset() - Short.BYTES;
    }

    static String textAt(byte[] encoded, int at) {
        return new String(encoded, at + Short.BYTES, Envelope.payloadLength(encoded, at), UTF_8);
    }

    /** By which a keyed group chooses a member. Zero means that there is no key. */
    static int keyHash(byte[] encoded) {
        int at = find(encoded, KEY);
        return at < 0 ? 0 : Envelope.keyHash(encoded, at + Short.BYTES, Envelope.payloadLength(encoded, at));
    }

    private static int put(byte[] encoded, int at, byte[] text) {
        encoded[at] = (byte) text.length;
        encoded[at + 1] = (byte) (text.length >> Byte.SIZE);
        System.arraycopy(text, 0, encoded, at + Short.BYTES, text.length);
        return at + Short.BYTES + text.length;
    }
}

package dev.weft.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Headers as they lead a payload: each name and each value is a 16-bit length and that much UTF-8. */
public final class HeaderCodec {
    private static final byte[] NONE = {};

    private HeaderCodec() {}

    public static byte[] encode(Map<String, String> headers) {
        if (headers.isEmpty()) {
            return NONE;
        }
        var texts = new ArrayList<byte[]>();
        headers.forEach((name, value) -> {
            texts.add(name.getBytes(UTF_8));
            texts.add(value.getBytes(UTF_8));
        });
        ByteBuffer out = ByteBuffer.allocate(texts.stream()
                        .mapToInt(text -> Short.BYTES + text.length)
                        .sum())
                .order(ByteOrder.LITTLE_ENDIAN);
        texts.forEach(text -> out.putShort((short) text.length).put(text));
        return out.array();
    }

    /** A header that runs past the end is left out, so that no publisher can end a subscription. */
    public static Map<String, String> decode(byte[] encoded) {
        var headers = new LinkedHashMap<String, String>();
        ByteBuffer in = ByteBuffer.wrap(encoded).order(ByteOrder.LITTLE_ENDIAN);
        for (String name = text(in); name != null; name = text(in)) {
            String value = text(in);
            if (value == null) {
                break;
            }
            headers.put(name, value);
        }
        return Collections.unmodifiableMap(headers);
    }

    private static @Nullable String text(ByteBuffer in) {
        int length = in.remaining() < Short.BYTES ? Integer.MAX_VALUE : in.getChar();
        if (length > in.remaining()) {
            return null;
        }
        var text = new byte[length];
        in.get(text);
        return new String(text, UTF_8);
    }
}

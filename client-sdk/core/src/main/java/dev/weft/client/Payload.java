package dev.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import dev.weft.protocol.Wire;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Bytes to send, with headers. Each {@code with} method returns a changed copy. The bytes themselves are not copied, so
 * leave them alone until they have been sent.
 */
public final class Payload {
    /** The header by which a {@linkplain Subscribe#byKey keyed group} chooses a member. */
    public static final String KEY = "key";

    private static final int MAX_NAME_LENGTH = 255;
    private static final int MAX_PARTS = 1024;

    private final List<ByteBuffer> parts;
    private final Map<String, String> headers;
    private final int headersLength;

    private Payload(List<ByteBuffer> parts, Map<String, String> headers, int headersLength) {
        this.parts = parts;
        this.headers = headers;
        this.headersLength = headersLength;
    }

    /** The whole array. */
    public static Payload of(byte[] bytes) {
        return new Payload(List.of(ByteBuffer.wrap(bytes)), Map.of(), 0);
    }

    /** The text in UTF-8. */
    public static Payload of(String text) {
        return of(text.getBytes(UTF_8));
    }

    /** The remaining bytes of up to 1,024 buffers, as one payload. They are not joined first, and keep their positions. */
    public static Payload of(ByteBuffer... parts) {
        if (parts.length > MAX_PARTS) {
            throw new IllegalArgumentException(
                    "There are " + parts.length + " buffers. Give " + MAX_PARTS + " at most.");
        }
        return new Payload(Arrays.stream(parts).map(ByteBuffer::slice).toList(), Map.of(), 0);
    }

    /**
     * Sets a header. Names are case-sensitive. All headers together may take 64 KiB: their UTF-8, and four bytes each.
     *
     * @param name 1 to 255 visible ASCII characters other than the colon
     * @param value any text
     * @throws IllegalArgumentException if the name breaks that rule, or the headers grow too long
     */
    public Payload withHeader(String name, String value) {
        return withHeaders(Map.of(name, value));
    }

    /** Like {@link #withHeader} for each of these. */
    public Payload withHeaders(Map<String, String> more) {
        var all = new LinkedHashMap<>(headers);
        long length = headersLength;
        for (Map.Entry<String, String> header : more.entrySet()) {
            String name = requireName(header.getKey());
            String replaced = all.put(name, header.getValue());
            length += length(name, header.getValue()) - (replaced == null ? 0 : length(name, replaced));
        }
        if (length > Wire.MAX_HEADERS_LENGTH) {
            throw new IllegalArgumentException("The headers take " + length + " bytes, and the limit is "
                    + Wire.MAX_HEADERS_LENGTH + ". Move the long ones to the payload.");
        }
        return new Payload(parts, Collections.unmodifiableMap(all), (int) length);
    }

    /** Sets the header {@link #KEY}. */
    public Payload withKey(String key) {
        return withHeader(KEY, key);
    }

    /** In the order in which they were first set. The map cannot be changed. */
    public Map<String, String> headers() {
        return headers;
    }

    /** Views of the bytes, each from its start to its limit. */
    public List<ByteBuffer> parts() {
        return parts.size() == 1
                ? List.of(parts.get(0).duplicate())
                : parts.stream().map(ByteBuffer::duplicate).toList();
    }

    private static String requireName(String name) {
        if (name.isEmpty()
                || name.length() > MAX_NAME_LENGTH
                || !name.chars().allMatch(c -> c > ' ' && c < 0x7F && c != ':')) {
            throw new IllegalArgumentException("The header name " + Text.quoted(name) + " cannot be used. Choose 1 to "
                    + MAX_NAME_LENGTH + " visible ASCII characters with no colon.");
        }
        return name;
    }

    private static long length(String name, String value) {
        return 2L * Short.BYTES + name.length() + value.getBytes(UTF_8).length;
    }
}

package dev.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.internal.message.Headers;
import dev.weft.fabric.Internal;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Bytes to send, with headers. Each {@code with} method returns a changed copy. The bytes themselves are not copied, so
 * leave them alone until they have been sent.
 */
public final class Payload {
    /** The header by which a {@linkplain Subscribe#byKey keyed group} chooses a member. */
    public static final String KEY = "key";

    private static final int MAX_NAME_LENGTH = 255;
    private static final int MAX_PARTS = 1024;

    // Where it is one array, the list is empty.
    private final byte @Nullable [] array;
    private final List<ByteBuffer> parts;
    private final Headers headers;

    private Payload(byte @Nullable [] array, List<ByteBuffer> parts, Headers headers) {
        this.array = array;
        this.parts = parts;
        this.headers = headers;
    }

    /** The whole array. */
    public static Payload of(byte[] bytes) {
        return new Payload(Objects.requireNonNull(bytes), List.of(), Headers.NONE);
    }

    /** With headers that are encoded already. */
    @Internal
    public static Payload of(byte[] bytes, byte[] encodedHeaders) {
        return new Payload(bytes, List.of(), encodedHeaders.length == 0 ? Headers.NONE : new Headers(encodedHeaders));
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
        return new Payload(null, Arrays.stream(parts).map(ByteBuffer::slice).toList(), Headers.NONE);
    }

    /**
     * Sets a header. Names are case-sensitive. All headers together may take 64 KiB: their UTF-8, and four bytes each.
     *
     * @param name 1 to 255 visible ASCII characters other than the colon
     * @param value any text
     * @throws IllegalArgumentException if the name breaks that rule, or the headers grow too long
     */
    public Payload withHeader(String name, String value) {
        return new Payload(array, parts, headers.with(requireName(name), value));
    }

    /** Like {@link #withHeader} for each of these. */
    public Payload withHeaders(Map<String, String> more) {
        more.keySet().forEach(Payload::requireName);
        return new Payload(array, parts, headers.withAll(more));
    }

    /**
     * Names a subject to which receivers may publish an answer. It counts towards the length of the headers.
     *
     * @throws IllegalArgumentException if that is no subject
     */
    public Payload withReplyTo(String subject) {
        Subjects.requireSubject(subject);
        return new Payload(array, parts, headers.withReplyTo(subject));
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
        return array != null
                ? List.of(ByteBuffer.wrap(array))
                : parts.stream().map(ByteBuffer::duplicate).toList();
    }

    private static String requireName(String name) {
        boolean isValid = !name.isEmpty() && name.length() <= MAX_NAME_LENGTH;
        for (int i = 0; isValid && i < name.length(); i++) {
            char next = name.charAt(i);
            isValid = next > ' ' && next < 0x7F && next != ':';
        }
        if (!isValid) {
            throw new IllegalArgumentException("The header name " + Text.quoted(name) + " cannot be used. Choose 1 to "
                    + MAX_NAME_LENGTH + " visible ASCII characters with no colon.");
        }
        return name;
    }
}

package dev.weft.client.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.Wire;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message's headers, which stay encoded until somebody reads them. It cannot be changed. The reply subject, and the options of a durable publish, travel with them, under names that
 * no header can have, and are no entries of the map.
 */
public final class Headers extends AbstractMap<String, String> {
    public static final Headers NONE = new Headers(new byte[0]);

    private static final String REPLY_TO = ":reply";

    /** Up to this length, to search the bytes for a name costs less than to decode them all. */
    private static final int MOST_SEARCHED = 1024;

    final byte[] bytes;

    /** As they were given, where the bytes may not say it all: encoding replaces half a surrogate pair, which a check must still see. */
    private final @Nullable Map<String, String> given;

    private volatile @Nullable Map<String, String> decoded;

    /** Keeps the array itself. */
    public Headers(byte[] encoded) {
        this(encoded, null);
    }

    private Headers(byte[] encoded, @Nullable Map<String, String> given) {
        bytes = encoded;
        this.given = given;
    }

    /** Null unless these are the headers of a message that has one. */
    public static @Nullable String replyToOf(Map<String, String> headers) {
        return headers instanceof Headers encoded ? encoded.search(REPLY_TO) : null;
    }

    public Headers withReplyTo(String subject) {
        return with(REPLY_TO, subject);
    }

    /** A header that is there keeps its place. Throws an {@link IllegalArgumentException} if they grow too long. */
    public Headers with(String name, String value) {
        byte[] encodedName = name.getBytes(UTF_8);
        return given == null && !hasSurrogates(value) && HeaderCodec.find(bytes, encodedName) < 0
                ? limited(HeaderCodec.append(bytes, encodedName, value.getBytes(UTF_8)), null)
                : withAll(Map.of(name, value));
    }

    public Headers withAll(Map<String, String> more) {
        if (bytes.length == 0 && !(more instanceof Headers) && !hasSurrogates(more)) {
            return limited(HeaderCodec.encode(more), null);
        }
        var all = new LinkedHashMap<>(withHidden());
        all.putAll(more);
        return limited(HeaderCodec.encode(all), Collections.unmodifiableMap(all));
    }

    @Override
    public @Nullable String get(@Nullable Object name) {
        if (given != null || bytes.length > MOST_SEARCHED) {
            return decoded().get(name);
        }
        return name instanceof String text && !isHidden(text) ? search(text) : null;
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
        return get(name) != null;
    }

    @Override
    public boolean isEmpty() {
        return bytes.length == 0 || decoded().isEmpty();
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        return decoded().entrySet();
    }

    private @Nullable String search(String name) {
        int at = HeaderCodec.find(bytes, name.getBytes(UTF_8));
        return at < 0 ? null : HeaderCodec.textAt(bytes, at);
    }

    private Map<String, String> decoded() {
        Map<String, String> known = decoded;
        if (known == null) {
            known = withHidden();
            if (known.keySet().stream().anyMatch(Headers::isHidden)) {
                var others = new LinkedHashMap<>(known);
                others.keySet().removeIf(Headers::isHidden);
                known = Collections.unmodifiableMap(others);
            }
            decoded = known;
        }
        return known;
    }

    private Map<String, String> withHidden() {
        return given == null ? HeaderCodec.decode(bytes) : given;
    }

    private static boolean hasSurrogates(Map<String, String> headers) {
        for (Entry<String, String> header : headers.entrySet()) {
            if (hasSurrogates(header.getKey()) || hasSurrogates(header.getValue())) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasSurrogates(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }

    private static Headers limited(byte[] encoded, @Nullable Map<String, String> given) {
        if (encoded.length > Wire.MAX_HEADERS_LENGTH) {
            throw new IllegalArgumentException("The headers take " + encoded.length + " bytes, and the limit is "
                    + Wire.MAX_HEADERS_LENGTH + ". Move the long ones to the payload.");
        }
        return new Headers(encoded, given);
    }

    private static boolean isHidden(String name) {
        return name.startsWith(":");
    }
}

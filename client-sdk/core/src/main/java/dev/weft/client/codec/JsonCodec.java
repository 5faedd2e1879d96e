package dev.weft.client.codec;

import java.lang.reflect.Type;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/**
 * JSON, through Jackson 3. It needs the dependency {@code tools.jackson.core:jackson-databind}.
 *
 * <p>Whatever the mapper's settings and the type's annotations, a class name in the JSON is refused. For a hierarchy,
 * list its members with {@code JsonSubTypes} and give them logical names.
 *
 * @param <T> the type of the values
 */
public final class JsonCodec<T> implements Codec<T> {
    private final ObjectReader reader;
    private final ObjectWriter writer;

    private static final class Default {
        static final JsonMapper MAPPER = NoClassNames.in(JsonMapper.shared());
    }

    private JsonCodec(JsonMapper guarded, Type type) {
        reader = guarded.readerFor(guarded.constructType(type));
        writer = Json.isWrittenAsDeclared(type) ? guarded.writerFor(guarded.constructType(type)) : guarded.writer();
    }

    /** With Jackson's default settings. */
    public static <T> Codec<T> of(Class<T> type) {
        return withDefaultMapper(type);
    }

    /** With a copy of this mapper, for a class or a generic type. Make it once and keep it. */
    public static <T> Codec<T> of(JsonMapper mapper, Type type) {
        return new JsonCodec<>(NoClassNames.in(mapper), type);
    }

    /** Like {@link Codecs#defaults}, with a copy of this mapper for JSON. */
    public static Codecs codecs(JsonMapper mapper) {
        JsonMapper guarded = NoClassNames.in(mapper);
        return new StandardCodecs(type -> new JsonCodec<>(guarded, type));
    }

    static <T> Codec<T> withDefaultMapper(Type type) {
        return new JsonCodec<>(Default.MAPPER, type);
    }

    @Override
    public String contentType() {
        return Json.MEDIA_TYPE;
    }

    @Override
    public boolean reads(String mediaType) {
        return Json.includes(mediaType);
    }

    @Override
    public byte[] encode(T value) {
        return writer.writeValueAsBytes(value);
    }

    @Override
    public T decode(byte[] bytes) {
        return reader.readValue(bytes);
    }
}

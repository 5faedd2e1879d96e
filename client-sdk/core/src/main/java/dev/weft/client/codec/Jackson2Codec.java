package dev.weft.client.codec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;

/**
 * Like {@link JsonCodec}, through Jackson 2. It needs the dependency {@code com.fasterxml.jackson.core:jackson-databind}.
 *
 * @param <T> the type of the values
 */
public final class Jackson2Codec<T> implements Codec<T> {
    private final ObjectReader reader;
    private final ObjectWriter writer;

    /** Set up like Jackson 3, so that the two understand each other. */
    private static final class Default {
        static final ObjectMapper MAPPER = NoClassNamesInJackson2.in(new ObjectMapper()
                .findAndRegisterModules()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .disable(
                        SerializationFeature.FAIL_ON_EMPTY_BEANS,
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS));
    }

    private Jackson2Codec(ObjectMapper guarded, Type type) {
        if (!JsonFactory.FORMAT_NAME_JSON.equals(guarded.getFactory().getFormatName())) {
            throw new IllegalArgumentException(
                    "The mapper writes " + guarded.getFactory().getFormatName() + ". Give one for JSON.");
        }
        reader = guarded.readerFor(guarded.constructType(type)).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        writer = Json.isWrittenAsDeclared(type) ? guarded.writerFor(guarded.constructType(type)) : guarded.writer();
    }

    /** With the modules on the class path, dates as text, and unknown properties passed over. */
    public static <T> Codec<T> of(Class<T> type) {
        return withDefaultMapper(type);
    }

    /** With a copy of this mapper, for a class or a generic type. Make it once and keep it. */
    public static <T> Codec<T> of(ObjectMapper mapper, Type type) {
        return new Jackson2Codec<>(NoClassNamesInJackson2.in(mapper), type);
    }

    /** Like {@link Codecs#defaults}, with a copy of this mapper for JSON. */
    public static Codecs codecs(ObjectMapper mapper) {
        ObjectMapper guarded = NoClassNamesInJackson2.in(mapper);
        return new StandardCodecs(type -> new Jackson2Codec<>(guarded, type));
    }

    static <T> Codec<T> withDefaultMapper(Type type) {
        return new Jackson2Codec<>(Default.MAPPER, type);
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
        try {
            return writer.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    @Override
    public T decode(byte[] bytes) {
        try {
            return reader.readValue(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }
}

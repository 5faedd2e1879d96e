package dev.weft.client.codec;

import java.lang.reflect.Type;

/** Chooses the codec for a type, where a method's signature names only that. */
public interface Codecs {
    /** {@code byte[]} as it is, {@code String} as text, a Protobuf message as Protobuf, and all else as JSON, through Jackson 3 or else 2. */
    static Codecs defaults() {
        return StandardCodecs.DEFAULTS;
    }

    /**
     * The codec for a class or a generic type.
     *
     * @throws IllegalArgumentException if there is none
     */
    <T> Codec<T> forType(Type type);
}

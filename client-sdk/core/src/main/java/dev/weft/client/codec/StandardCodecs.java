package dev.weft.client.codec;

import java.lang.reflect.Type;
import java.util.Optional;
import java.util.function.Function;

/** Touches Jackson and Protobuf only for types that need them, since either may be absent. */
final class StandardCodecs implements Codecs {
    static final Codecs DEFAULTS = new StandardCodecs(StandardCodecs::json);

    private final Function<Type, Codec<?>> others;

    StandardCodecs(Function<Type, Codec<?>> others) {
        this.others = others;
    }

    @Override
    @SuppressWarnings("unchecked") // the caller names the type
    public <T> Codec<T> forType(Type type) {
        return (Codec<T>) choose(type);
    }

    private Codec<?> choose(Type type) {
        if (type.equals(byte[].class)) {
            return Codec.bytes();
        }
        if (type.equals(String.class)) {
            return Codec.text();
        }
        if (type instanceof Class<?> plain
                && find("com.google.protobuf.MessageLite")
                        .filter(base -> base.isAssignableFrom(plain))
                        .isPresent()) {
            return ProtobufCodec.ofUnchecked(plain);
        }
        return others.apply(type);
    }

    private static Codec<?> json(Type type) {
        if (find("tools.jackson.databind.json.JsonMapper").isPresent()) {
            return JsonCodec.withDefaultMapper(type);
        }
        if (find("com.fasterxml.jackson.databind.ObjectMapper").isPresent()) {
            return Jackson2Codec.withDefaultMapper(type);
        }
        throw new IllegalArgumentException("There is no codec for " + type.getTypeName()
                + ". Add the dependency tools.jackson.core:jackson-databind, or use byte[] or String.");
    }

    private static Optional<Class<?>> find(String name) {
        try {
            return Optional.of(Class.forName(name, false, StandardCodecs.class.getClassLoader()));
        } catch (ClassNotFoundException e) {
            return Optional.empty();
        }
    }
}

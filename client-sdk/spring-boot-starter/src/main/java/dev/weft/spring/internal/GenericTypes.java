package dev.weft.spring.internal;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;

/** Gives a codec a type that stands by itself. One that still had a variable would be decoded to maps, which fail only where they are used. */
final class GenericTypes {
    /** A variable's bound may name the variable. */
    private static final int MAX_DEPTH = 8;

    private record ArrayOf(Type component) implements GenericArrayType {
        @Override
        public Type getGenericComponentType() {
            return component;
        }
    }

    private GenericTypes() {}

    /** With each variable and wildcard replaced by what it stands for. Throws if a variable stands for nothing that is known. */
    static Type concrete(ResolvableType type) {
        return concrete(type, 0);
    }

    private static Type concrete(ResolvableType type, int depth) {
        Class<?> plain = type.resolve();
        if (plain == null && !(type.getType() instanceof WildcardType)) {
            throw new IllegalArgumentException("What " + type.getType().getTypeName()
                    + " stands for is not known. Name it in a subclass, or in the return type of the @Bean method.");
        }
        if (plain == null || type.getType() instanceof Class || depth == MAX_DEPTH) {
            return type.toClass();
        }
        if (type.isArray()) {
            Type component = concrete(type.getComponentType(), depth + 1);
            return component instanceof Class ? plain : new ArrayOf(component);
        }
        ResolvableType[] arguments = Stream.of(type.getGenerics())
                .map(argument -> ResolvableType.forType(concrete(argument, depth + 1)))
                .toArray(ResolvableType[]::new);
        return arguments.length == 0
                ? plain
                : ResolvableType.forClassWithGenerics(plain, arguments).getType();
    }
}

package dev.weft.spring.internal;

import dev.weft.client.codec.Codec;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedArrayType;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.AnnotatedWildcardType;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.converter.SimpleMessageConverter;
import org.springframework.messaging.handler.annotation.support.PayloadMethodArgumentResolver;
import org.springframework.validation.Validator;
import org.springframework.validation.annotation.Validated;

/** Spring's resolver for one parameter's payload, which a codec decodes. An empty payload is a value unless the parameter is optional, as with Kafka. */
final class PayloadResolver extends PayloadMethodArgumentResolver {
    private static final Object ABSENT = new Object();

    private final Codec<?> codec;
    private final boolean isOptional;

    private record Decoded(Object payload, Received received) implements Message<Object> {
        @Override
        public Object getPayload() {
            return payload;
        }

        @Override
        public MessageHeaders getHeaders() {
            return received.getHeaders();
        }

        @Override
        public String toString() {
            return received.toString();
        }
    }

    PayloadResolver(Codec<?> codec, boolean isOptional, @Nullable Validator validator) {
        super(new SimpleMessageConverter(), validator);
        this.codec = codec;
        this.isOptional = isOptional;
    }

    /** By the rule of the superclass, which would skip the validation if it had no validator. */
    static boolean isValidated(MethodParameter parameter) {
        return annotationsOf(parameter)
                .anyMatch(annotation -> AnnotationUtils.getAnnotation(annotation, Validated.class) != null
                        || annotation.annotationType().getSimpleName().startsWith("Valid"));
    }

    /** The parameter with the annotations inside its type too, as in {@code List<@Valid Order>}, where the superclass does not look. */
    static MethodParameter withInnerAnnotations(MethodParameter parameter) {
        Annotation[] all = annotationsOf(parameter).toArray(Annotation[]::new);
        return new MethodParameter(parameter) {
            @Override
            public Annotation[] getParameterAnnotations() {
                return all.clone();
            }
        };
    }

    private static Stream<Annotation> annotationsOf(MethodParameter parameter) {
        return Stream.concat(
                Stream.of(parameter.getParameterAnnotations()),
                annotationsIn(parameter.getParameter().getAnnotatedType()));
    }

    private static Stream<Annotation> annotationsIn(AnnotatedType type) {
        Stream<AnnotatedType> inner = Stream.empty();
        if (type instanceof AnnotatedParameterizedType generic) {
            inner = Stream.of(generic.getAnnotatedActualTypeArguments());
        } else if (type instanceof AnnotatedArrayType array) {
            inner = Stream.of(array.getAnnotatedGenericComponentType());
        } else if (type instanceof AnnotatedWildcardType wildcard) {
            inner = Stream.of(wildcard.getAnnotatedUpperBounds());
        }
        return Stream.concat(Stream.of(type.getAnnotations()), inner.flatMap(PayloadResolver::annotationsIn));
    }

    @Override
    public @Nullable Object resolveArgument(MethodParameter parameter, Message<?> message) throws Exception {
        var received = (Received) message;
        Object payload = isOptional && received.getPayload().length == 0 ? ABSENT : codec.read(received.message);
        return super.resolveArgument(parameter, new Decoded(payload, received));
    }

    @Override
    protected boolean isEmptyPayload(@Nullable Object payload) {
        return ABSENT.equals(payload);
    }

    /** The parameter may be a Flux, a list or a message of the payload's type. */
    @Override
    protected Class<?> resolveTargetClass(MethodParameter parameter, Message<?> message) {
        return Object.class;
    }

    /** A validator finds nothing wrong with a collection, whatever it holds. */
    @Override
    protected void validate(Message<?> message, MethodParameter parameter, Object target) {
        if (target instanceof Collection<?> elements) {
            elements.stream().filter(Objects::nonNull).forEach(each -> validate(message, parameter, each));
        } else if (target instanceof Map<?, ?> map) {
            validate(message, parameter, map.values());
        } else if (target instanceof Object[] array) {
            validate(message, parameter, Arrays.asList(array));
        } else {
            super.validate(message, parameter, target);
        }
    }

    /** The class of what {@link #validate} gives to the validator. */
    static Class<?> validatedIn(ResolvableType type) {
        ResolvableType element = type.isArray()
                ? type.getComponentType()
                : Map.class.isAssignableFrom(type.toClass())
                        ? type.asMap().getGeneric(1)
                        : type.asCollection().getGeneric();
        return element.resolve() == null ? type.toClass() : validatedIn(element);
    }
}

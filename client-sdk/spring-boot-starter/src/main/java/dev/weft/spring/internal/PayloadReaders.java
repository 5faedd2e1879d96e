package dev.weft.spring.internal;

import dev.weft.client.codec.Codec;
import dev.weft.client.codec.Codecs;
import java.lang.reflect.Type;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.validation.Validator;

/** Makes the readers of parameters that take the payload, alone or in one of Spring's messages. */
record PayloadReaders(Codecs codecs, ObjectProvider<Validator> validators) {
    /** The type is that of the parameter, or of its elements if it takes many messages. */
    Reader payload(MethodParameter parameter, ResolvableType type) {
        Payload annotation = parameter.getParameterAnnotation(Payload.class);
        boolean isWrapped = parameter.getParameterType() == Optional.class;
        boolean isOptional = isWrapped
                || (annotation != null && !annotation.required() && parameter.getParameterType() == type.toClass());
        if (isOptional && type.toClass().isPrimitive()) {
            throw new IllegalArgumentException(Signature.describe(parameter)
                    + " is primitive, but its payload may be empty. Use the wrapper type.");
        }
        return reader(parameter, isWrapped ? type.getGeneric() : type, isOptional);
    }

    Reader message(MethodParameter parameter, ResolvableType payloadType) {
        Reader payload = reader(parameter, payloadType, false);
        return received -> new GenericMessage<>(Objects.requireNonNull(payload.read(received)), received.getHeaders());
    }

    private Reader reader(MethodParameter parameter, ResolvableType type, boolean isOptional) {
        Payload annotation = parameter.getParameterAnnotation(Payload.class);
        if (annotation != null && !annotation.expression().isBlank()) {
            throw new IllegalArgumentException(Signature.describe(parameter)
                    + " has an expression in its @Payload, which is not evaluated. Take the whole payload.");
        }
        if (type.toClass() == dev.weft.client.Payload.class
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type.toClass()) != null
                || Stream.concat(Stream.of(type), Stream.of(type.getGenerics()))
                        .anyMatch(each -> Message.class.isAssignableFrom(each.toClass()))) {
            throw new IllegalArgumentException(
                    Signature.describe(parameter) + " is a "
                            + parameter.getGenericParameterType().getTypeName()
                            + ". Take the payload's own type, a Message, or a Flux of either. A List of messages needs a batch.");
        }
        Type concrete = GenericTypes.concrete(type);
        Codec<?> codec = codecs.forType(concrete);
        if (PayloadResolver.isValidated(parameter)) {
            Validator validator = validator(parameter, PayloadResolver.validatedIn(ResolvableType.forType(concrete)));
            return Reader.of(
                    new PayloadResolver(codec, isOptional, validator), PayloadResolver.withInnerAnnotations(parameter));
        }
        // Spring's resolver would add nothing to a plain payload but time.
        return isOptional
                ? Reader.of(new PayloadResolver(codec, true, null), parameter)
                : received -> codec.read(received.message);
    }

    /** The primary one comes first. Without a provider, a web framework has one that supports nothing. */
    private Validator validator(MethodParameter parameter, Class<?> type) {
        return Stream.concat(Stream.ofNullable(validators.getIfUnique()), validators.orderedStream())
                .filter(validator -> validator.supports(type))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(Signature.describe(parameter)
                        + " is to be validated, but no Validator bean supports " + type.getName()
                        + ". Add the dependency spring-boot-starter-validation."));
    }
}

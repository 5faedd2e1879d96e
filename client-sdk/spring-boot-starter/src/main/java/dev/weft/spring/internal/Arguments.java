package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.codec.Codecs;
import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.SubjectTemplate;
import dev.weft.client.proxy.Token;
import dev.weft.client.stream.Delivery;
import dev.weft.fabric.Text;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;

/** Reads the arguments of a listener's method from a message. For a Flux or a batch, it reads one element. */
final class Arguments {
    private static final TypeDescriptor TEXT = TypeDescriptor.valueOf(String.class);

    private final ConversionService conversions = ApplicationConversionService.getSharedInstance();
    private final List<Reader> readers = new ArrayList<>();
    private final SubjectTemplate template;
    private final Codecs codecs;
    private boolean hasPayload;

    private interface Reader {
        @Nullable
        Object read(Message message);
    }

    Arguments(Signature signature, SubjectTemplate template, Codecs codecs, boolean isBatch) {
        this.template = template;
        this.codecs = codecs;
        if (signature.takesFlux() && signature.parameters().size() > 1) {
            throw new IllegalArgumentException(
                    "It takes a Flux and more. Take only a Flux<Message>, which has the subjects and headers.");
        }
        if (isBatch
                && (signature.parameters().size() != 1
                        || signature.parameters().get(0).getParameterType() != List.class
                        || signature.parameters().get(0).hasParameterAnnotation(Token.class)
                        || signature.parameters().get(0).hasParameterAnnotation(Header.class))) {
            throw new IllegalArgumentException("It has a batch, so its only parameter must be a List. Take one of"
                    + " payloads, or a List<Message>, which has the subjects and headers.");
        }
        for (MethodParameter parameter : signature.parameters()) {
            Token token = parameter.getParameterAnnotation(Token.class);
            Header header = parameter.getParameterAnnotation(Header.class);
            if (token != null && header != null) {
                throw new IllegalArgumentException(describe(parameter) + " has both @Token and @Header. Remove one.");
            } else if (token != null) {
                readers.add(token(parameter, name(token.value(), parameter)));
            } else if (header != null) {
                readers.add(header(parameter, name(header.value(), parameter), header.required()));
            } else {
                ResolvableType type = ResolvableType.forType(
                        GenericTypeResolver.resolveType(parameter.getGenericParameterType(), signature.owner()));
                readers.add(payload(parameter, signature.takesFlux() || isBatch ? type.getGeneric() : type));
            }
        }
    }

    /** Throws a {@link WeftException} if the message does not fit. */
    @Nullable
    Object[] read(Message message) {
        @Nullable Object[] arguments = new Object[readers.size()];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = readers.get(i).read(message);
        }
        return arguments;
    }

    /** Likewise, for a method that takes a batch. */
    Object[] readAll(List<Delivery> batch) {
        var elements = new ArrayList<@Nullable Object>(batch.size());
        for (Delivery delivery : batch) {
            elements.add(readers.get(0).read(delivery.message()));
        }
        return new Object[] {elements};
    }

    private Reader payload(MethodParameter parameter, ResolvableType resolvable) {
        Class<?> plain = resolvable.resolve();
        if (plain == Message.class) {
            return message -> message;
        }
        if (plain == null
                || plain == Payload.class
                || plain.getName().equals("org.springframework.messaging.Message")
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(plain) != null) {
            throw new IllegalArgumentException(describe(parameter) + " is a "
                    + parameter.getGenericParameterType().getTypeName()
                    + ". Take the payload's own type, a dev.weft.client.Message, or a Flux of either.");
        }
        if (hasPayload) {
            throw new IllegalArgumentException(describe(parameter) + " would be a second payload. Mark all but one with"
                    + " @Token or @Header, from dev.weft.client.proxy.");
        }
        hasPayload = true;
        Type type = resolvable.getType();
        return codecs.forType(type)::read;
    }

    private Reader token(MethodParameter parameter, String name) {
        if (!template.variables().contains(name)) {
            throw new IllegalArgumentException(
                    "The subject has no {" + name + "}. Add that to it, or correct the @Token.");
        }
        TypeDescriptor type = convertible(parameter);
        return message -> convert(template.extract(name, message.subject()), type, "token {" + name + "}", true);
    }

    private Reader header(MethodParameter parameter, String name, boolean required) {
        Payload.of("").withHeader(name, ""); // checks the name
        TypeDescriptor type = convertible(parameter);
        if (!required && type.isPrimitive()) {
            throw new IllegalArgumentException(
                    describe(parameter) + " is primitive, but its header may be missing. Use the wrapper type.");
        }
        return message -> convert(message.headers().get(name), type, "header " + name, required);
    }

    private TypeDescriptor convertible(MethodParameter parameter) {
        var type = new TypeDescriptor(parameter);
        if (!conversions.canConvert(TEXT, type)) {
            throw new IllegalArgumentException(describe(parameter) + " is a "
                    + type.getType().getSimpleName()
                    + ", which cannot be made from text. Use a String, a number, an enum or the like.");
        }
        return type;
    }

    private @Nullable Object convert(@Nullable String text, TypeDescriptor type, String what, boolean required) {
        Object value;
        try {
            value = type.getType() == String.class ? text : conversions.convert(text, TEXT, type);
        } catch (ConversionException e) {
            if (text != null) {
                throw new WeftException(
                        Reason.BAD_PAYLOAD,
                        "The " + what + " is " + Text.quoted(text) + ", which is no "
                                + type.getType().getSimpleName() + ". Correct the sender, or take a String.",
                        e);
            }
            value = null;
        }
        if (value == null && required) {
            throw new WeftException(
                    Reason.BAD_PAYLOAD,
                    "The " + what + " has no value. Send one, or declare it with required = false.");
        }
        return value;
    }

    private static String name(String given, MethodParameter parameter) {
        Parameter declared = parameter.getParameter();
        if (given.isEmpty() && !declared.isNamePresent()) {
            throw new IllegalArgumentException(
                    describe(parameter) + " has no known name. Put it in the annotation, or compile with -parameters.");
        }
        return given.isEmpty() ? declared.getName() : given;
    }

    private static String describe(MethodParameter parameter) {
        return "Parameter " + (parameter.getParameterIndex() + 1);
    }
}

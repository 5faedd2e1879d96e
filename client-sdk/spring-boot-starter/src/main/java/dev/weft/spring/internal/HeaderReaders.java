package dev.weft.spring.internal;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.SubjectTemplate;
import dev.weft.client.proxy.Token;
import dev.weft.fabric.Text;
import java.lang.annotation.Annotation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.MethodParameter;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.DestinationVariable;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.ValueConstants;
import org.springframework.messaging.handler.annotation.support.HeadersMethodArgumentResolver;
import org.springframework.util.function.SingletonSupplier;

/** Makes the readers of parameters that take headers, or tokens of the subject. */
final class HeaderReaders {
    private static final TypeDescriptor TEXT = TypeDescriptor.valueOf(String.class);
    private static final ConversionService CONVERSIONS = ApplicationConversionService.getSharedInstance();

    private final ConfigurableListableBeanFactory beans;
    private final SingletonSupplier<HeaderResolver> oneHeader;
    private final HeadersMethodArgumentResolver allHeaders = new HeadersMethodArgumentResolver();

    HeaderReaders(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        oneHeader = SingletonSupplier.of(() -> HeaderResolver.of(beans));
    }

    /** Null if the parameter takes neither. */
    @Nullable
    Reader of(MethodParameter parameter, SubjectTemplate template) {
        for (Annotation annotation : parameter.getParameterAnnotations()) {
            if (annotation instanceof Token token) {
                return token(parameter, name(token.value(), parameter), template);
            } else if (annotation instanceof DestinationVariable token) {
                return token(parameter, name(token.value(), parameter), template);
            } else if (annotation instanceof Header header) {
                return header(parameter, name(header.value(), parameter), header.required());
            } else if (annotation instanceof org.springframework.messaging.handler.annotation.Header header) {
                boolean mayBeNull = !header.required() && header.defaultValue().equals(ValueConstants.DEFAULT_NONE);
                return springHeader(parameter, name(header.name(), parameter), mayBeNull);
            } else if (annotation instanceof Headers
                    && !(allHeaders.supportsParameter(parameter)
                            && parameter.getParameterType().isAssignableFrom(MessageHeaders.class))) {
                throw new IllegalArgumentException(
                        Signature.describe(parameter) + " has @Headers. Make it a Map<String, Object>.");
            }
        }
        return allHeaders.supportsParameter(parameter) ? Reader.of(allHeaders, parameter) : null;
    }

    private Reader springHeader(MethodParameter parameter, String name, boolean mayBeNull) {
        OtherBrokers.refuseHeader(parameter, Objects.requireNonNull(beans.resolveEmbeddedValue(name)));
        HeaderResolver resolver = oneHeader.obtain();
        // Spring gives a boolean false.
        convertible(parameter, resolver.conversions, mayBeNull && parameter.getParameterType() != boolean.class);
        return Reader.of(resolver, parameter);
    }

    private static Reader token(MethodParameter parameter, String name, SubjectTemplate template) {
        if (!template.variables().contains(name)) {
            throw new IllegalArgumentException(
                    "The subject has no {" + name + "}. Add that to it, or correct the @Token.");
        }
        TypeDescriptor type = convertible(parameter, CONVERSIONS, false);
        String what = "token {" + name + "}";
        return received -> convert(template.extract(name, received.message.subject()), type, what, true);
    }

    private static Reader header(MethodParameter parameter, String name, boolean required) {
        Payload.of("").withHeader(name, ""); // checks the name
        TypeDescriptor type = convertible(parameter, CONVERSIONS, !required);
        String what = "header " + name;
        return received -> convert(received.message.headers().get(name), type, what, required);
    }

    private static TypeDescriptor convertible(
            MethodParameter parameter, ConversionService conversions, boolean mayBeNull) {
        var type = new TypeDescriptor(parameter);
        if (!conversions.canConvert(TEXT, type)) {
            throw new IllegalArgumentException(Signature.describe(parameter) + " is a "
                    + type.getType().getSimpleName()
                    + ", which cannot be made from text. Use a String, a number, an enum or the like.");
        }
        if (mayBeNull && type.isPrimitive()) {
            throw new IllegalArgumentException(Signature.describe(parameter)
                    + " is primitive, but its header may be missing. Use the wrapper type.");
        }
        return type;
    }

    private static @Nullable Object convert(@Nullable String text, TypeDescriptor type, String what, boolean required) {
        Object value;
        try {
            value = type.getType() == String.class ? text : CONVERSIONS.convert(text, TEXT, type);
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
        String name = given.isEmpty() ? parameter.getParameterName() : given;
        if (name == null) {
            throw new IllegalArgumentException(Signature.describe(parameter)
                    + " has no known name. Put it in the annotation, or compile with -parameters.");
        }
        return name;
    }
}

package dev.weft.client.proxy;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.codec.Codecs;
import java.lang.annotation.Annotation;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** Turns the arguments of a client's method into a subject and a payload. */
final class ClientParameters {
    private static final Payload EMPTY = Payload.of(new byte[0]);
    private static final int NONE = -1;

    private final SubjectTemplate template;
    private final Map<String, Integer> tokens = new HashMap<>();
    private final List<HeaderParameter> headers = new ArrayList<>();
    private int payloadIndex = NONE;
    private Function<Object, Payload> encoder = Payload.class::cast;

    private record HeaderParameter(String name, int index, boolean required) {}

    ClientParameters(Method method, SubjectTemplate template, Codecs codecs) {
        this.template = template;
        Parameter[] parameters = method.getParameters();
        for (int i = 0; i < parameters.length; i++) {
            add(parameters[i], i, codecs);
        }
        for (String variable : template.variables()) {
            if (!tokens.containsKey(variable)) {
                throw new IllegalArgumentException(
                        "Nothing fills {" + variable + "}. Add a parameter with @Token(\"" + variable + "\").");
            }
        }
        // Refuses wildcards now, and not at the first call.
        template.expand(template.variables().stream().collect(Collectors.toMap(name -> name, name -> "x")));
    }

    /** Whether a codec can be chosen for it. JSON would make nonsense of the others, and not always fail. */
    static boolean isData(Type type) {
        if (type instanceof ParameterizedType generic) {
            return isData(generic.getRawType())
                    && Arrays.stream(generic.getActualTypeArguments())
                            .allMatch(argument -> argument instanceof WildcardType || isData(argument));
        }
        if (type instanceof GenericArrayType array) {
            return isData(array.getGenericComponentType());
        }
        return type instanceof Class<?> plain
                && Stream.of(Publisher.class, Future.class, CompletionStage.class, Message.class, Payload.class)
                        .noneMatch(other -> other.isAssignableFrom(plain));
    }

    String subject(@Nullable Object[] arguments) {
        var values = new HashMap<String, String>();
        tokens.forEach((name, index) ->
                values.put(name, text(Objects.requireNonNull(arguments[index], () -> "{" + name + "} is null."))));
        return template.expand(values);
    }

    Payload payload(@Nullable Object[] arguments) {
        Payload payload = payloadIndex == NONE
                ? EMPTY
                : encoder.apply(Objects.requireNonNull(arguments[payloadIndex], "The payload is null."));
        for (HeaderParameter header : headers) {
            Object value = arguments[header.index()];
            if (value != null) {
                payload = payload.withHeader(header.name(), text(value));
            } else if (header.required()) {
                throw new NullPointerException(
                        "The header " + header.name() + " is null. Give a value, or declare it with required = false.");
            }
        }
        return payload;
    }

    private void add(Parameter parameter, int index, Codecs codecs) {
        refuseSpringsAnnotations(parameter, index);
        Token token = parameter.getAnnotation(Token.class);
        Header header = parameter.getAnnotation(Header.class);
        if (token != null) {
            String name = name(token.value(), parameter, index);
            if (!template.variables().contains(name)) {
                throw new IllegalArgumentException(
                        "The subject has no {" + name + "}. Add that to it, or correct the @Token.");
            }
            if (tokens.put(name, index) != null) {
                throw new IllegalArgumentException("Two parameters fill {" + name + "}. Remove one.");
            }
        }
        if (header != null) {
            String name = name(header.value(), parameter, index);
            EMPTY.withHeader(name, ""); // checks the name
            headers.add(new HeaderParameter(name, index, header.required()));
        }
        if (token == null && header == null) {
            setPayload(parameter.getParameterizedType(), index, codecs);
        }
    }

    /** They would be ignored, and a header would be sent as the payload. */
    private static void refuseSpringsAnnotations(Parameter parameter, int index) {
        for (Annotation annotation : parameter.getAnnotations()) {
            String name = annotation.annotationType().getName();
            if (name.startsWith("org.springframework.messaging.") || name.startsWith("org.springframework.web.")) {
                throw new IllegalArgumentException("Parameter " + (index + 1) + " has @" + name
                        + ", which a client does not read. Import dev.weft.client.proxy.Header for each header, or"
                        + " dev.weft.client.proxy.Token for a part of the subject. The payload needs no annotation.");
            }
        }
    }

    private void setPayload(Type type, int index, Codecs codecs) {
        if (payloadIndex != NONE) {
            throw new IllegalArgumentException("Parameters " + (payloadIndex + 1) + " and " + (index + 1)
                    + " would both be the payload. Mark all but one with @Token or @Header.");
        }
        payloadIndex = index;
        if (isData(type)) {
            encoder = codecs.<Object>forType(type)::write;
        } else if (type != Payload.class) {
            throw new IllegalArgumentException(
                    "A " + type.getTypeName() + " cannot be sent. Take one value of a concrete type, or a Payload.");
        }
    }

    private static String name(String given, Parameter parameter, int index) {
        Class<?> type = parameter.getType();
        if (type.isArray()
                || !isData(type)
                || Stream.of(Collection.class, Map.class, Optional.class)
                        .anyMatch(many -> many.isAssignableFrom(type))) {
            throw new IllegalArgumentException("Parameter " + (index + 1) + " is a " + type.getSimpleName()
                    + ", which is not one piece of text. Use a String, a number, an enum or the like.");
        }
        if (given.isEmpty() && !parameter.isNamePresent()) {
            throw new IllegalArgumentException("The name of parameter " + (index + 1)
                    + " is not known. Put it in the annotation, or compile with -parameters.");
        }
        return given.isEmpty() ? parameter.getName() : given;
    }

    private static String text(Object value) {
        return value instanceof Enum<?> constant ? constant.name() : value.toString();
    }
}

package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.WeftException;
import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.SubjectTemplate;
import dev.weft.client.proxy.Token;
import dev.weft.client.stream.Delivery;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.messaging.handler.annotation.DestinationVariable;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.support.GenericMessage;

/** Reads the arguments of a listener's method from a message. For a Flux or a batch, it reads one element. */
final class Arguments {
    /** A parameter has at most one of these. */
    private static final List<Class<? extends Annotation>> SOURCES = List.of(
            Token.class,
            DestinationVariable.class,
            Header.class,
            org.springframework.messaging.handler.annotation.Header.class,
            Headers.class,
            Payload.class);

    private final Reader[] readers;

    Arguments(
            Signature signature,
            SubjectTemplate template,
            boolean isBatch,
            HeaderReaders headers,
            PayloadReaders payloads) {
        List<MethodParameter> parameters = signature.parameters();
        parameters.forEach(OtherBrokers::refuseIn);
        parameters.forEach(Arguments::requireOneSource);
        if (signature.replies()) {
            parameters.forEach(OtherBrokers::refuseInResponder);
        }
        boolean takesMany = signature.takesFlux() || isBatch;
        if (takesMany) {
            requireNothingElse(parameters, isBatch);
        }
        readers = new Reader[parameters.size()];
        var messages = new LinkedHashMap<MethodParameter, ResolvableType>();
        ResolvableType payloadType = null;
        for (MethodParameter parameter : parameters) {
            ResolvableType type = takesMany ? signature.typeOf(parameter).getGeneric() : signature.typeOf(parameter);
            Reader header = headers.of(parameter, template);
            if (header != null) {
                readers[parameter.getParameterIndex()] = header;
            } else if (type.toClass() == Message.class) {
                readers[parameter.getParameterIndex()] = received -> received.message;
            } else if (type.toClass() == org.springframework.messaging.Message.class
                    || type.toClass() == GenericMessage.class) {
                messages.put(parameter, type.getGeneric());
            } else if (payloadType == null) {
                payloadType = type.toClass() == Optional.class ? type.getGeneric() : type;
                readers[parameter.getParameterIndex()] = payloads.payload(parameter, type);
            } else {
                throw new IllegalArgumentException(Signature.describe(parameter)
                        + " would be a second payload. Mark all but one with @Token or @Header.");
            }
        }
        for (Map.Entry<MethodParameter, ResolvableType> message : messages.entrySet()) {
            ResolvableType type = message.getValue().resolve() == null ? payloadType : message.getValue();
            if (type == null) {
                throw new IllegalArgumentException(
                        Signature.describe(message.getKey())
                                + " does not say what its payload is. Name the type, as in Message<String> or Message<byte[]>.");
            }
            readers[message.getKey().getParameterIndex()] = payloads.message(message.getKey(), type);
        }
    }

    /** Throws a {@link WeftException} if the message does not fit. The delivery is null unless it comes from a stream. */
    @Nullable
    Object[] read(Message message, @Nullable Delivery delivery) {
        var received = new Received(message, delivery);
        @Nullable Object[] arguments = new Object[readers.length];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = readers[i].read(received);
        }
        return arguments;
    }

    /** Likewise, for a method that takes a batch. */
    Object[] readAll(List<Delivery> batch) {
        var elements = new ArrayList<@Nullable Object>(batch.size());
        for (Delivery delivery : batch) {
            elements.add(readers[0].read(new Received(delivery.message(), delivery)));
        }
        return new Object[] {elements};
    }

    private static void requireOneSource(MethodParameter parameter) {
        List<String> sources =
                sourcesOf(parameter).map(source -> "@" + source.getSimpleName()).toList();
        if (sources.size() > 1) {
            throw new IllegalArgumentException(Signature.describe(parameter) + " has both " + sources.get(0) + " and "
                    + sources.get(1) + ". Remove one.");
        }
    }

    private static void requireNothingElse(List<MethodParameter> parameters, boolean isBatch) {
        boolean isAlone = parameters.size() == 1 && sourcesOf(parameters.get(0)).allMatch(Payload.class::equals);
        if (isBatch && !(isAlone && parameters.get(0).getParameterType() == List.class)) {
            throw new IllegalArgumentException("It has a batch, so its only parameter must be a List. Take one of"
                    + " payloads, or a List<Message>, which has the subjects and headers.");
        }
        if (!isAlone) {
            throw new IllegalArgumentException(
                    "It takes a Flux and more. Take only a Flux<Message>, which has the subjects and headers.");
        }
    }

    private static Stream<Class<? extends Annotation>> sourcesOf(MethodParameter parameter) {
        return SOURCES.stream().filter(parameter::hasParameterAnnotation);
    }
}

package dev.weft.spring.internal;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.handler.annotation.SendTo;

/** Refuses what is left of a Kafka or RabbitMQ listener, and would be ignored here or given a wrong value. */
final class OtherBrokers {
    private static final Pattern THEIR_CLASS = Pattern.compile(
            "(?<![\\w.])(org\\.apache\\.kafka|org\\.springframework\\.(kafka|amqp)|com\\.rabbitmq)\\.[\\w.$]+");
    private static final Pattern THEIR_HEADER = Pattern.compile("(kafka|amqp)_.*");

    /** Annotations of these take a part of a message or of a request, and none is resolved here. */
    private static final List<String> OTHER_RESOLVERS =
            List.of("org.springframework.web.", "org.springframework.integration.");

    private OtherBrokers() {}

    static void refuseIn(Class<?> owner, Method method) {
        if (AnnotatedElementUtils.hasAnnotation(method, SendTo.class)
                || AnnotatedElementUtils.hasAnnotation(owner, SendTo.class)) {
            throw new IllegalArgumentException("It has @SendTo, but what it returns goes only to a requester."
                    + " Remove that. To pass a result on, return void and publish it in the method.");
        }
        List<String> theirs = Stream.of(method.getAnnotations())
                .map(annotation -> annotation.annotationType().getName())
                .filter(THEIR_CLASS.asMatchPredicate())
                .toList();
        // A method may listen to both brokers while its service moves.
        if (!theirs.isEmpty() && theirs.stream().noneMatch(name -> name.matches(".*(Listeners?|Handler)"))) {
            throw new IllegalArgumentException("It has @" + theirs.get(0) + ", which has no effect here. Remove that."
                    + " For retries, give it a stream, a consumer, a backoff and a deadLetter.");
        }
    }

    static void refuseIn(MethodParameter parameter) {
        var found = THEIR_CLASS.matcher(parameter.getGenericParameterType().getTypeName());
        if (found.find()) {
            throw new IllegalArgumentException(Signature.describe(parameter) + " is a " + found.group()
                    + ", which Weft does not have. Take the payload's own type, or Spring's Message of it."
                    + " A durable listener acknowledges by returning, and gets a message again by throwing.");
        }
        for (Annotation annotation : parameter.getParameterAnnotations()) {
            String name = annotation.annotationType().getName();
            if (OTHER_RESOLVERS.stream().anyMatch(name::startsWith)) {
                throw new IllegalArgumentException(Signature.describe(parameter) + " has @" + name
                        + ", which is not for listeners. Use @Payload, @Header, @Headers or @Token.");
            }
        }
    }

    /** Kafka's listener gets events whatever it returns. Here it would wait for requests, and never get one. */
    static void refuseInResponder(MethodParameter parameter) {
        for (Class<? extends Annotation> theirs : List.of(Payload.class, Header.class, Headers.class)) {
            if (parameter.hasParameterAnnotation(theirs)) {
                throw new IllegalArgumentException("It has Spring's @" + theirs.getSimpleName()
                        + " like a listener for events, but it returns a value, so it would get only requests."
                        + " For events, return void or Mono<Void>. To answer requests, remove that annotation;"
                        + " dev.weft.client.proxy.Header or a Message gives the headers.");
            }
        }
    }

    static void refuseHeader(MethodParameter parameter, String name) {
        if (THEIR_HEADER.matcher(name).matches()) {
            throw new IllegalArgumentException(Signature.describe(parameter) + " takes the header " + name
                    + ", which Weft does not set. Take key, weft_subject, weft_sequence, weft_time or deliveryAttempt."
                    + " If your senders do set it, use the @Header of dev.weft.client.proxy.");
        }
    }
}

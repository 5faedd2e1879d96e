package dev.weft.client.proxy;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.codec.Codecs;
import dev.weft.client.internal.Timeouts;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** One method of a client: what it sends, and how its result is given back. */
final class ClientMethod {
    private final String name;
    private final Weft weft;
    private final Class<?> returned;

    /** Null for a request. */
    private final Publication.@Nullable Router router;

    private final boolean isDurable;
    private final boolean wantsReply;
    private final ClientParameters parameters;
    private final @Nullable Duration timeout;

    /** Null if the caller wants no reply. */
    private final @Nullable Function<Message, Object> decoder;

    ClientMethod(
            Method method, Weft weft, Codecs codecs, UnaryOperator<String> placeholders, Publication.Router router) {
        WeftRequest request = method.getAnnotation(WeftRequest.class);
        WeftPublish publish = method.getAnnotation(WeftPublish.class);
        String subject;
        if (request != null && publish == null) {
            subject = request.value();
        } else if (publish != null && request == null) {
            subject = publish.value();
        } else {
            throw new IllegalArgumentException("Give it either @WeftRequest or @WeftPublish.");
        }
        name = method.getDeclaringClass().getName() + "." + method.getName();
        this.weft = weft;
        returned = method.getReturnType();
        this.router = publish == null ? null : publish.immediate() ? Publication::send : router;
        isDurable = publish != null && publish.durable();
        parameters = new ClientParameters(method, SubjectTemplate.of(placeholders.apply(subject)), codecs);
        timeout = request == null || request.timeoutMillis() == 0
                ? null
                : Timeouts.require(Duration.ofMillis(request.timeoutMillis()));
        if (timeout != null && returned == Flux.class) {
            throw new IllegalArgumentException(
                    "A stream of replies has no timeout of its own. Remove timeoutMillis, and use Flux.timeout.");
        }
        Type reply = replyType(method);
        wantsReply = reply != void.class && reply != Void.class;
        if (publish != null) {
            requirePublicationsResult(reply);
        }
        decoder = wantsReply && publish == null ? decoder(reply, codecs) : null;
    }

    @Nullable
    Object call(@Nullable Object[] arguments) {
        if (returned == Flux.class) {
            Flux<Message> replies =
                    Flux.defer(() -> weft.requestStream(parameters.subject(arguments), parameters.payload(arguments)));
            return decoder == null ? replies.then().flux() : replies.map(decoder);
        }
        Mono<?> result = Mono.defer(() -> send(parameters.subject(arguments), parameters.payload(arguments)));
        if (returned == Mono.class) {
            return result;
        }
        // Reactor refuses too, but only after it has subscribed, which sends the message.
        if (Schedulers.isInNonBlockingThread()) {
            throw new IllegalStateException("The client method " + name + " blocks, which the thread "
                    + Thread.currentThread().getName() + " may not, so nothing was sent. Return a Mono from it.");
        }
        Object reply = result.block();
        if (reply == null && decoder != null && returned.isPrimitive()) {
            throw new WeftException(
                    Reason.BAD_PAYLOAD,
                    "The responder completed without a reply, which no " + returned
                            + " can stand for. Return its wrapper type or an Optional.");
        }
        return returned == Optional.class ? Optional.ofNullable(reply) : reply;
    }

    private Mono<?> send(String subject, Payload payload) {
        if (router != null) {
            Mono<Long> sent = router.route(new Publication(name, weft, subject, payload, isDurable, wantsReply));
            return wantsReply ? sent : sent.then();
        }
        Mono<Message> reply =
                timeout == null ? weft.request(subject, payload) : weft.request(subject, payload, timeout);
        return decoder == null ? reply.then() : reply.map(decoder);
    }

    private void requirePublicationsResult(Type result) {
        boolean isSequence = isDurable && (result == long.class || result == Long.class);
        if ((wantsReply && !isSequence) || returned == Flux.class || returned == Optional.class) {
            throw new IllegalArgumentException("A publication has no reply. Return void or Mono<Void>, "
                    + (isDurable ? "or long or Mono<Long> for its sequence number." : "or use @WeftRequest."));
        }
    }

    private static Type replyType(Method method) {
        Class<?> returned = method.getReturnType();
        if (returned != Mono.class && returned != Flux.class && returned != Optional.class) {
            return method.getGenericReturnType();
        }
        if (method.getGenericReturnType() instanceof ParameterizedType generic) {
            return generic.getActualTypeArguments()[0];
        }
        throw new IllegalArgumentException(
                "It returns a raw " + returned.getSimpleName() + ". Give that the type of the reply.");
    }

    private static Function<Message, Object> decoder(Type reply, Codecs codecs) {
        if (reply == Message.class) {
            return message -> message;
        }
        if (!ClientParameters.isData(reply)) {
            throw new IllegalArgumentException("A reply cannot be read as " + reply.getTypeName()
                    + ". Return a concrete type or Message, by itself or in a Mono, Flux or Optional.");
        }
        return codecs.<Object>forType(reply)::read;
    }
}

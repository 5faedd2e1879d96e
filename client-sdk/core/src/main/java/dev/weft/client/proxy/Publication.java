package dev.weft.client.proxy;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.fabric.Internal;
import reactor.core.publisher.Mono;

/**
 * One call of a {@link WeftPublish} method.
 *
 * @param method its name, for errors
 * @param wantsSequence whether the caller waits for the sequence number
 */
@Internal
public record Publication(
        String method, Weft weft, String subject, Payload payload, boolean isDurable, boolean wantsSequence) {
    /** Decides when, and by which way, the publications go that are not {@linkplain WeftPublish#immediate immediate}. */
    public interface Router {
        /** Is called as the caller subscribes, on its thread. It gives the sequence number if that is wanted. */
        Mono<Long> route(Publication publication);
    }

    /** Sends it now. Only a durable one gives a number. */
    public Mono<Long> send() {
        return isDurable
                ? weft.streams().publish(subject, payload)
                : weft.publish(subject, payload).then(Mono.empty());
    }

    /** The same call, with other bytes. */
    public Publication with(Payload other) {
        return new Publication(method, weft, subject, other, isDurable, wantsSequence);
    }
}

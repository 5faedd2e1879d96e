package dev.weft.client;

import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The messages of a subscription.
 *
 * <p>The subscription starts when this Flux or {@link #active} is first subscribed to, and messages wait for the first
 * subscriber. Each later subscriber, such as one made by {@code retry}, starts a subscription of its own. An error comes
 * after the messages that arrived before it.
 */
public abstract class Messages extends Flux<Message> {
    protected Messages() {}

    /**
     * Completes once every connected broker knows of the latest subscription: what is published after that arrives.
     * Of what was published before, any part may arrive, in order. Asked again after that subscription has ended, it
     * starts one for the next subscriber.
     */
    public abstract Mono<Void> active();
}

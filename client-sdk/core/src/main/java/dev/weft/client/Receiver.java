package dev.weft.client;

import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Shows a subscription's messages to a handler, one at a time, until it is disposed of. It allocates nothing per message. */
public interface Receiver extends Disposable {
    /** Completes once every connected broker knows of it: what is published after that arrives. */
    Mono<Void> active();

    /**
     * Completes when it shows no more messages; with an error for any reason that would end a Flux, or if the handler threw. An
     * error that nobody waits for is logged.
     */
    Mono<Void> ended();
}

package dev.weft.client;

import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Answers the requests to a pattern until it is disposed of, which cancels those that are open. */
public interface Responder extends Disposable {
    /** Completes once every connected broker knows of it. */
    Mono<Void> active();

    /** Completes when it takes no more requests; with an error if it was refused or stalled, or the client gave up its broker. */
    Mono<Void> ended();
}

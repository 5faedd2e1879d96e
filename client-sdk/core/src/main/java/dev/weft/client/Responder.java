package dev.weft.client;

import dev.weft.fabric.Internal;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Answers the requests to a pattern until it is disposed of, which cancels those that are open. */
public interface Responder extends Disposable {
    /** Completes once every connected broker knows of it. */
    Mono<Void> active();

    /** Completes when it takes no more requests; with an error if it was refused or stalled, or the client gave up its broker. */
    Mono<Void> ended();

    /** Has it take nothing new, and end once it has begun the requests that wait for it. Open ones are still answered. */
    @Internal
    default void finish() {
        throw new UnsupportedOperationException("finish");
    }
}

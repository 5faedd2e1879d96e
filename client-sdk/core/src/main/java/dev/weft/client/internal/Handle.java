package dev.weft.client.internal;

import java.util.concurrent.CompletableFuture;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** What a user holds of a subscription whose messages go to a handler, and not to a Flux. */
abstract class Handle implements Disposable, Recipient {
    final Delivery delivery;
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    Handle(Delivery delivery) {
        this.delivery = delivery;
    }

    public Mono<Void> active() {
        return Mono.create(delivery::whenActive);
    }

    public Mono<Void> ended() {
        return Mono.fromFuture(ended, true);
    }

    @Override
    public boolean isDisposed() {
        return delivery.cancelled;
    }

    @Override
    public void onError(Throwable error) {
        ended.completeExceptionally(error);
    }

    @Override
    public void onComplete() {
        ended.complete(null);
    }
}

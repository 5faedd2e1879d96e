package dev.weft.client.internal.subscribe;

import java.util.concurrent.CompletableFuture;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** What a user holds of a subscription whose messages go to a handler, and not to a Flux. */
public abstract class HandlerSubscription implements Disposable, Recipient {
    protected final Delivery delivery;
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    protected HandlerSubscription(Delivery delivery) {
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

package dev.weft.client.internal;

import dev.weft.client.Message;
import dev.weft.client.PolledReceiver;
import dev.weft.client.Receiver;
import dev.weft.client.Subscribe;
import dev.weft.client.View;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;

/** Shows a subscription's messages to a handler through one {@link View}. */
final class ViewReceiver implements PolledReceiver, Recipient {
    private static final byte[] NOTHING = {};

    private final Delivery delivery;
    private final Consumer<View> handler;
    private final boolean polled;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Window window = new Window();
    private volatile @Nullable Throwable failure;

    private static final class Window implements View {
        final UnsafeBuffer payload = new UnsafeBuffer(NOTHING);

        @Nullable
        Parcel parcel;

        @Override
        public String subject() {
            return shown().subject;
        }

        @Override
        public DirectBuffer payload() {
            return payload;
        }

        @Override
        public Message copy() {
            return shown().message();
        }

        private Parcel shown() {
            if (parcel == null) {
                throw new IllegalStateException(
                        "The view was used after its handler returned. Keep view.copy() instead.");
            }
            return parcel;
        }
    }

    ViewReceiver(ClientAgent agent, String pattern, Subscribe options, boolean polled, Consumer<View> handler) {
        this.handler = Objects.requireNonNull(handler);
        this.polled = polled;
        delivery = Subscriptions.deliveryFor(
                agent, pattern, options, polled ? Delivery.Form.POLLED_VIEWS : Delivery.Form.VIEWS);
    }

    ViewReceiver start(Consumer<Inbox.Account> opener) {
        delivery.request(Long.MAX_VALUE);
        delivery.start(opener);
        delivery.attach(this);
        return this;
    }

    @Override
    public int poll() {
        int count = polled ? delivery.poll() : 0;
        Throwable cause = failure;
        if (cause != null) {
            throw Exceptions.propagate(cause);
        }
        return count;
    }

    @Override
    public Mono<Void> active() {
        return Mono.create(delivery::whenActive);
    }

    @Override
    public Mono<Void> ended() {
        return Mono.fromFuture(ended, true);
    }

    @Override
    public void dispose() {
        delivery.cancel();
        onComplete();
    }

    @Override
    public boolean isDisposed() {
        return delivery.cancelled;
    }

    /** A buffer that was kept then fails its bounds check, where it might have read memory that has been unmapped. */
    @Override
    public void onMessage(Parcel parcel) {
        window.parcel = parcel;
        parcel.point(window.payload);
        try {
            handler.accept(window);
        } finally {
            window.parcel = null;
            window.payload.wrap(NOTHING);
        }
    }

    @Override
    public void onError(Throwable error) {
        failure = error;
        if (!polled && ended.getNumberOfDependents() == 0) {
            System.getLogger(Receiver.class.getName()).log(System.Logger.Level.WARNING, "A receiver has ended.", error);
        }
        ended.completeExceptionally(error);
    }

    @Override
    public void onComplete() {
        ended.complete(null);
    }
}

package dev.weft.client.internal.subscribe;

import dev.weft.client.Message;
import dev.weft.client.PolledReceiver;
import dev.weft.client.Receiver;
import dev.weft.client.Subscribe;
import dev.weft.client.View;
import dev.weft.client.internal.message.MessageBatch;
import dev.weft.protocol.Envelope;
import java.util.Objects;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/** Shows a subscription's messages to a handler through one {@link View}. */
public final class ViewReceiver extends HandlerSubscription implements PolledReceiver {
    private static final byte[] NOTHING = {};

    private final Consumer<View> handler;
    private final boolean polled;

    private final Window window = new Window();
    private volatile @Nullable Throwable failure;

    private static final class Window implements View {
        final UnsafeBuffer payload = new UnsafeBuffer(NOTHING);

        @Nullable
        MessageBatch batch;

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

        @Override
        public boolean isRequest() {
            return Envelope.isRequest(shown().kind);
        }

        private MessageBatch shown() {
            if (batch == null) {
                throw new IllegalStateException(
                        "The view was used after its handler returned. Keep view.copy() instead.");
            }
            return batch;
        }
    }

    private ViewReceiver(
            Subscriptions subscriptions, String pattern, Subscribe options, boolean polled, Consumer<View> handler) {
        super(subscriptions.deliveryFor(pattern, options, polled ? Delivery.Form.POLLED_VIEWS : Delivery.Form.VIEWS));
        this.handler = Objects.requireNonNull(handler);
        this.polled = polled;
    }

    public static ViewReceiver start(
            Subscriptions subscriptions, String pattern, Subscribe options, boolean polled, Consumer<View> handler) {
        byte[] wanted = SubscriptionFlux.pattern(pattern);
        var receiver = new ViewReceiver(subscriptions, pattern, options, polled, handler);
        receiver.delivery.request(Long.MAX_VALUE);
        receiver.delivery.start(account -> subscriptions.add(wanted, options, account));
        receiver.delivery.attach(receiver);
        return receiver;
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
    public void dispose() {
        delivery.cancel();
        onComplete();
    }

    /** A buffer that was kept then fails its bounds check, where it might have read memory that has been unmapped. */
    @Override
    public void onMessage(MessageBatch batch) {
        window.batch = batch;
        batch.point(window.payload);
        try {
            handler.accept(window);
        } finally {
            window.batch = null;
            window.payload.wrap(NOTHING);
        }
    }

    @Override
    public void onError(Throwable error) {
        failure = error;
        if (!polled && ended.getNumberOfDependents() == 0) {
            System.getLogger(Receiver.class.getName()).log(System.Logger.Level.WARNING, "A receiver has ended.", error);
        }
        super.onError(error);
    }
}

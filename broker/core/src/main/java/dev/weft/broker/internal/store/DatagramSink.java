package dev.weft.broker.internal.store;

import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.routing.Sink;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.Slice;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes what other stores send to a reserved subject, at once. */
final class DatagramSink implements Sink {

    private final StoreEndpoint store;
    private final Consumer<Slice> listener;
    private final Interest interest;

    @SuppressWarnings("this-escape") // the interest only keeps it for later
    DatagramSink(StoreEndpoint store, byte[] subject, Consumer<Slice> listener) {
        this.store = store;
        this.listener = listener;
        interest = new Interest(this, subject, Policy.HOLD);
    }

    void join() {
        store.services.table().add(interest);
        store.services.mesh().want(wish());
    }

    void leave() {
        store.services.table().remove(interest);
        store.services.mesh().stopWanting(wish());
    }

    @Override
    public boolean accepts(Endpoint sender, Route route) {
        return !sender.equals(store);
    }

    @Override
    public boolean trySend(MessageView message, String fabric) {
        message.copyMessages().forEach(listener);
        return true;
    }

    @Override
    public void enqueue(QueuedMessage message, Interest matched) {
        trySend(store.builder.view(message.record, message.length, message.largePayload), StoreEndpoint.FABRIC);
    }

    @Override
    public void onResent(QueuedMessage message, Interest matched, Publisher publisher, Publisher.Verdict verdict) {}

    @Override
    public void onGap(QueuedMessage gap, Interest matched) {}

    @Override
    public @Nullable Endpoint owner() {
        return null;
    }

    private Mesh.Wish wish() {
        return Mesh.Wish.of(Policy.HOLD, 0, interest.pattern);
    }
}

package dev.weft.broker.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.internal.client.Subscriptions;
import dev.weft.broker.internal.flow.Congestion;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.routing.Sink;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.Slice;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Takes what is plainly published to one of a stream's patterns, and holds the publishers while the store is behind. */
final class CaptureSink implements Sink, Subscriptions.Capture {
    private static final String PUBLISHER_GAP = "A client has lost or changed its connection.";

    private final StoreEndpoint store;
    private final StorePort.Capturer capturer;
    private final Interest interest;
    private final Congestion congestion;
    private final ArrayDeque<QueuedMessage> queue = new ArrayDeque<>(1);

    private final Runnable drain = this::drain;

    @SuppressWarnings("this-escape") // the interest only keeps it for later
    CaptureSink(StoreEndpoint store, byte[] pattern, StorePort.Capturer capturer) {
        this.store = store;
        this.capturer = capturer;
        interest = new Interest(this, pattern, Policy.HOLD);
        interest.captures = true;
        congestion =
                new Congestion(store.services.holds(), new Holds.Holder("subscriber", StoreEndpoint.NAME), true, true);
    }

    void join() {
        store.services.table().add(interest);
        store.services.mesh().want(wish());
        store.services.subscriptions().captures.add(this);
    }

    /** What waits is the store's all the same. */
    void leave() {
        store.services.table().remove(interest);
        store.services.mesh().stopWanting(wish());
        store.services.subscriptions().captures.remove(this);
        while (!queue.isEmpty()) {
            takeNext();
        }
    }

    @Override
    public Interest interest() {
        return interest;
    }

    @Override
    public void reportGap(String detail) {
        capturer.onGap(detail);
    }

    @Override
    public boolean accepts(Endpoint sender, Route route) {
        return !sender.equals(store);
    }

    @Override
    public void enqueue(QueuedMessage message, Interest matched) {
        message.retain();
        queue.add(message);
        congestion.onEnqueued(message, interest.pattern);
        drain();
    }

    @Override
    public void onResent(QueuedMessage message, Interest matched, Publisher publisher, Publisher.Verdict verdict) {
        if (verdict == Publisher.Verdict.RESENT) {
            interest.onFedBy(publisher);
            enqueue(message, interest);
        } else if (verdict == Publisher.Verdict.LOST && publisher.isFirstGapFor(this)) {
            reportGap(PUBLISHER_GAP);
        }
    }

    @Override
    public void onGap(QueuedMessage gap, Interest matched) {
        reportGap(PUBLISHER_GAP);
    }

    @Override
    public @Nullable Endpoint owner() {
        return null;
    }

    private void drain() {
        while (!queue.isEmpty() && store.intake.hasRoom(drain)) {
            takeNext();
        }
    }

    private void takeNext() {
        QueuedMessage run = queue.remove();
        byte[] subject = run.subject().getBytes(UTF_8);
        for (Slice message :
                store.builder.view(run.record, run.length, run.largePayload).copyMessages()) {
            long cost = StoreIntake.costOf(message);
            store.intake.take(cost);
            capturer.onMessage(subject, message, () -> store.execute(() -> store.intake.give(cost)));
        }
        congestion.onDequeued(run);
        run.release();
    }

    private Mesh.Wish wish() {
        return Mesh.Wish.of(Policy.HOLD, 0, interest.pattern);
    }
}

package dev.weft.client.internal.publish;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.Outgoing;
import dev.weft.client.internal.message.Topic;
import dev.weft.protocol.Body;
import dev.weft.protocol.sbe.Kind;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Sends a stream of arrays or {@link Payload}s, and asks its source for more only while none of them waits.
 *
 * <p>A source that emits from inside {@code request} has its next payload at hand, so those payloads share frames. One
 * that emits on a thread of its own has each sent at once.
 */
public final class FluxPublish implements CoreSubscriber<Object>, PendingMessage.Sender {
    private static final int MAX_DEMAND = 256;
    private static final int DEMAND_BYTES = 256 * 1024;

    private final Outbox outbox;
    private final EventLoop loop;
    private final Topic topic;
    private final MonoSink<Void> sink;
    private final ReentrantLock lock;
    private final AtomicInteger pulls = new AtomicInteger();
    private final Runnable pull = this::pull;
    private volatile @Nullable Subscription source;

    // The rest is guarded by the client's lock.
    private @Nullable Thread puller;

    // Totals. A requester limits the replies that it is sent; nobody else sets limits.
    private long allowedCount;
    private long allowedCost;
    private long askedCount;
    private long sentCost;

    private int demand;
    private int demandTarget = 1;
    private int largestCost;
    private int waiting;
    private boolean sampleDue = true;
    private boolean ending;
    private boolean cancelSource;
    private @Nullable Throwable failure;

    public FluxPublish(Outbox outbox, Topic topic, MonoSink<Void> sink) {
        this.outbox = outbox;
        loop = outbox.loop;
        this.topic = topic;
        this.sink = sink;
        lock = loop.lock;
        allowedCount = topic.kind == Kind.REPLY ? 0 : Long.MAX_VALUE;
        allowedCost = allowedCount;
    }

    public void start(Publisher<?> payloads) {
        if (loop.begin(sink, () -> {
            if (!ending) {
                outbox.feeds.add(this);
            }
        })) {
            sink.onCancel(() -> loop.change(() -> stop(null)));
            loop.workers.execute(() -> {
                try {
                    payloads.subscribe(this);
                } catch (RuntimeException | Error e) {
                    onError(e);
                }
            });
        }
    }

    /** Raises the totals that may be sent. Needs the lock. */
    public void allow(long count, long cost) {
        allowedCount = Math.max(allowedCount, count);
        allowedCost = Math.max(allowedCost, cost);
        if (source != null && wantsMore()) {
            loop.workers.execute(pull);
        }
    }

    @Override
    public Context currentContext() {
        return Context.of(sink.contextView());
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        if (Operators.validate(source, subscription)) {
            source = subscription;
            pull();
        }
    }

    @Override
    public void onNext(Object payload) {
        Objects.requireNonNull(payload);
        boolean pullNow = false;
        boolean taken;
        lock.lock();
        try {
            taken = !ending;
            if (taken) {
                boolean moreAtHand = Thread.currentThread().equals(puller);
                take(payload, moreAtHand);
                pullNow = !moreAtHand && wantsMore();
            }
        } finally {
            lock.unlock();
        }
        if (!taken) {
            Operators.onDiscard(payload, currentContext());
        } else if (pullNow) {
            pull();
        }
    }

    @Override
    public void onError(Throwable error) {
        Objects.requireNonNull(error);
        loop.change(() -> end(error));
    }

    @Override
    public void onComplete() {
        loop.change(() -> end(null));
    }

    @Override
    public void onSent() {
        if (--waiting > 0) {
            return;
        }
        if (ending) {
            finish();
        } else {
            loop.workers.execute(pull);
        }
    }

    @Override
    public void onFailed(WeftException cause) {
        stop(cause);
        if (failure == null) {
            failure = cause;
        }
        onSent();
    }

    @Override
    public boolean isSingle() {
        return false;
    }

    /** Cancels the source. Needs the lock. */
    public void stop(@Nullable Throwable cause) {
        if (!ending) {
            cancelSource = true;
            end(cause);
            // Not left to the thread that pulls, which may be blocked in the source until it is cancelled.
            loop.workers.execute(() -> {
                Subscription subscription = source;
                if (subscription != null) {
                    subscription.cancel();
                }
            });
        }
    }

    private void take(Object item, boolean moreAtHand) {
        demand--;
        if (item instanceof byte[] bytes) {
            send(topic, Body.of(bytes), moreAtHand);
            return;
        }
        try {
            Outgoing message = topic.carry((Payload) item);
            send(message.topic(), message.body(), moreAtHand);
        } catch (WeftException e) {
            stop(e);
        }
    }

    private void send(Topic to, Body payload, boolean moreAtHand) {
        WeftException tooLarge = to.refusalOf(payload, loop.maxMessageLength());
        if (tooLarge != null) {
            stop(tooLarge);
            return;
        }
        int cost = to.cost(payload);
        largestCost = Math.max(largestCost, cost);
        sentCost += cost;
        long publishedNs = sampleDue || !moreAtHand ? outbox.sampler.sample() : 0;
        sampleDue = false;
        if (!outbox.trySend(to, payload, publishedNs)) {
            waiting++;
            outbox.enqueue(to, payload, publishedNs, this);
        }
        if (moreAtHand) {
            loop.sendSoon();
        } else {
            loop.sendNow();
        }
    }

    /** Tops up the source's demand. Calls that overlap are left to the first, so that requests are serial. */
    private void pull() {
        if (pulls.getAndIncrement() > 0) {
            return;
        }
        Subscription subscription = Objects.requireNonNull(source);
        int seen = 1;
        do {
            for (int count = nextRequest(); count != 0; count = nextRequest()) {
                if (count < 0) {
                    subscription.cancel();
                    return;
                }
                try {
                    subscription.request(count);
                } catch (RuntimeException | Error e) {
                    // Reactor throws what it deems fatal, such as a linkage error, instead of signalling it.
                    loop.change(() -> stop(e));
                }
            }
            seen = pulls.addAndGet(-seen);
        } while (seen > 0);
    }

    /** How many payloads to ask for now; negative if the source is to be cancelled. */
    private int nextRequest() {
        lock.lock();
        try {
            if (outbox.isHeld(topic)) {
                demandTarget = 1; // the source is pulled in step with what is sent
            } else if (largestCost > 0) {
                // Demand grows by steps, since a small payload may be a header for large ones.
                int affordable = Math.max(1, DEMAND_BYTES / largestCost);
                demandTarget = Math.min(Math.min(MAX_DEMAND, 2 * demandTarget), affordable);
            }
            largestCost = 0;
            if (!wantsMore()) {
                puller = null;
                loop.sendNow();
                return cancelSource ? -1 : 0;
            }
            int count = (int) Math.min(demandTarget - demand, allowedCount - askedCount);
            demand += count;
            askedCount += count;
            puller = Thread.currentThread();
            sampleDue = true;
            return count;
        } finally {
            lock.unlock();
        }
    }

    private boolean wantsMore() {
        return !ending
                && waiting == 0
                && demand <= demandTarget / 2
                && askedCount < allowedCount
                && sentCost < allowedCost;
    }

    private void end(@Nullable Throwable cause) {
        if (!ending) {
            ending = true;
            failure = cause;
            outbox.feeds.remove(this);
            if (waiting == 0) {
                finish();
            }
        }
    }

    private void finish() {
        Throwable cause = failure;
        if (cause == null) {
            outbox.completions.add(topic, sink);
        } else {
            loop.workers.execute(() -> sink.error(cause));
        }
    }
}

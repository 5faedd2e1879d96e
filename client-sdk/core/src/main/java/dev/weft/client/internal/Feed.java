package dev.weft.client.internal;

import dev.weft.client.WeftException;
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
 * Publishes a stream of payloads, and asks its source for more only while none of them waits.
 *
 * <p>A source that emits from inside {@code request} has its next payload at hand, so those payloads share frames. One
 * that emits on a thread of its own has each sent at once.
 */
final class Feed implements CoreSubscriber<byte[]>, Waiting.Sender {
    private static final int MAX_DEMAND = 256;
    private static final int DEMAND_BYTES = 256 * 1024;

    private final ClientAgent agent;
    private final Topic topic;
    private final MonoSink<Void> sink;
    private final ReentrantLock lock;
    private final AtomicInteger pulls = new AtomicInteger();
    private final Runnable pull = this::pull;
    private volatile @Nullable Subscription source;

    // The rest is guarded by the client's lock.
    private @Nullable Thread puller;
    private int demand;
    private int demandTarget = 1;
    private int largestCost;
    private int waiting;
    private boolean sampleDue = true;
    private boolean ending;
    private boolean cancelSource;
    private @Nullable Throwable failure;

    private Feed(ClientAgent agent, Topic topic, MonoSink<Void> sink) {
        this.agent = agent;
        this.topic = topic;
        this.sink = sink;
        lock = agent.lock();
    }

    static void start(ClientAgent agent, Topic topic, Publisher<byte[]> payloads, MonoSink<Void> sink) {
        var feed = new Feed(agent, topic, sink);
        if (agent.begin(sink, () -> agent.outbox.feeds.add(feed))) {
            sink.onCancel(() -> agent.change(() -> feed.stop(null)));
            agent.workers.execute(() -> {
                try {
                    payloads.subscribe(feed);
                } catch (RuntimeException | Error e) {
                    feed.onError(e);
                }
            });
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
    public void onNext(byte[] payload) {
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
        agent.change(() -> end(error));
    }

    @Override
    public void onComplete() {
        agent.change(() -> end(null));
    }

    @Override
    public void onSent() {
        if (--waiting > 0) {
            return;
        }
        if (ending) {
            finish();
        } else {
            agent.workers.execute(pull);
        }
    }

    @Override
    public void onFailed(WeftException cause) {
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
    void stop(@Nullable Throwable cause) {
        if (!ending) {
            cancelSource = true;
            end(cause);
            // Not left to the thread that pulls, which may be blocked in the source until it is cancelled.
            agent.workers.execute(() -> {
                Subscription subscription = source;
                if (subscription != null) {
                    subscription.cancel();
                }
            });
        }
    }

    private void take(byte[] payload, boolean moreAtHand) {
        demand--;
        if (payload.length > agent.maxMessageLength()) {
            stop(Topic.tooLarge(payload, agent.maxMessageLength()));
            return;
        }
        largestCost = Math.max(largestCost, topic.cost(payload));
        long publishedNs = sampleDue || !moreAtHand ? agent.outbox.sample() : 0;
        sampleDue = false;
        if (!agent.outbox.trySend(topic, payload, publishedNs)) {
            waiting++;
            agent.outbox.enqueue(topic, payload, publishedNs, this);
        }
        if (moreAtHand) {
            agent.sendSoon();
        } else {
            agent.sendNow();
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
                    agent.change(() -> stop(e));
                }
            }
            seen = pulls.addAndGet(-seen);
        } while (seen > 0);
    }

    /** How many payloads to ask for now; negative if the source is to be cancelled. */
    private int nextRequest() {
        lock.lock();
        try {
            if (agent.outbox.holds.covers(topic)) {
                demandTarget = 1; // the source is pulled in step with what is sent
            } else if (largestCost > 0) {
                // Demand grows by steps, since a small payload may be a header for large ones.
                int affordable = Math.max(1, DEMAND_BYTES / largestCost);
                demandTarget = Math.min(Math.min(MAX_DEMAND, 2 * demandTarget), affordable);
            }
            largestCost = 0;
            if (!wantsMore()) {
                puller = null;
                agent.sendNow();
                return cancelSource ? -1 : 0;
            }
            int count = demandTarget - demand;
            demand = demandTarget;
            puller = Thread.currentThread();
            sampleDue = true;
            return count;
        } finally {
            lock.unlock();
        }
    }

    private boolean wantsMore() {
        return !ending && waiting == 0 && demand <= demandTarget / 2;
    }

    private void end(@Nullable Throwable cause) {
        if (!ending) {
            ending = true;
            failure = cause;
            agent.outbox.feeds.remove(this);
            if (waiting == 0) {
                finish();
            }
        }
    }

    private void finish() {
        Throwable cause = failure;
        agent.workers.execute(cause == null ? sink::success : () -> sink.error(cause));
    }
}

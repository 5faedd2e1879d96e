package dev.weft.client.internal.subscribe;

import dev.weft.client.Message;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.lane.LaneReader;
import dev.weft.client.internal.lane.LaneSupply;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.loop.Workers;
import dev.weft.client.internal.message.BatchPool;
import dev.weft.client.internal.message.MessageBatch;
import dev.weft.client.internal.metrics.PatternMeters;
import dev.weft.fabric.Spin;
import dev.weft.protocol.MessageView;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Operators;
import reactor.util.concurrent.Queues;

/**
 * Carries one subscription's messages and its end from the polling thread to its recipient, and decides which thread calls that.
 * The queue between them is bounded by the credit that the broker has.
 */
public final class Delivery implements Subscription {
    private static final int QUEUE_SEGMENT = 32;

    /** A queue allocates only while it has more than a segment. */
    private static final int POOLED_QUEUE_SEGMENT = 8192;

    // The states of the thread that delivers.
    private static final int IDLE = 0;
    private static final int RUNNING = 1;
    private static final int SIGNALLED = 2;

    // Fields and not atomic objects, each of which is a cache miss for a client with many subscriptions.
    private static final AtomicIntegerFieldUpdater<Delivery> STATE =
            AtomicIntegerFieldUpdater.newUpdater(Delivery.class, "state");
    private static final AtomicLongFieldUpdater<Delivery> REQUESTED =
            AtomicLongFieldUpdater.newUpdater(Delivery.class, "requested");

    /** Null unless the broker counts messages. */
    final @Nullable Claims claims;

    /** Null unless the recipient keeps nothing, so that batches can be used again. */
    final @Nullable BatchPool pool;

    /** Null without a registry, and for replies. */
    final @Nullable PatternMeters meters;

    final Inbox.Account account = new Inbox.Account(this);
    final Emitter emitter;

    // What the emitter acts on.
    volatile long requested;
    volatile @Nullable WeftException failure;
    volatile boolean aborted;
    volatile boolean completed;
    volatile boolean finished;
    volatile boolean cancelled;
    private volatile boolean hasBeenActive;
    volatile @Nullable LaneSupply lanes;

    private final CompletableFuture<Void> active = new CompletableFuture<>();
    private final Inbox inbox;
    private final EventLoop loop;
    private final Subscribe options;
    private final Form form;
    private final Queue<Object> queue;
    private final Runnable drain = this::drain;
    private final Runnable settle;
    private final Runnable tellDemand = this::onDemand;
    private volatile int state;
    private volatile @Nullable Recipient recipient;

    /** Who takes the messages. */
    public enum Form {
        MESSAGES,
        /** The responder hears of each request for more. */
        REPLIES,
        VIEWS,
        /** The user's thread delivers, in {@link #poll}. */
        POLLED_VIEWS
    }

    public Delivery(Inbox inbox, String pattern, Subscribe options, Form form, boolean counted) {
        meters = inbox.meters == null || form == Form.REPLIES ? null : inbox.meters.of(pattern);
        this.inbox = inbox;
        loop = inbox.loop;
        this.options = options;
        this.form = form;
        claims = counted ? new Claims(loop.clock) : null;
        pool = form == Form.VIEWS || form == Form.POLLED_VIEWS ? new BatchPool() : null;
        queue = Queues.unbounded(pool == null ? QUEUE_SEGMENT : POOLED_QUEUE_SEGMENT)
                .get();
        emitter = new Emitter(this, queue, options.limit(), form == Form.POLLED_VIEWS);
        settle = () -> inbox.settle(account);
    }

    /** Has the opener, which runs under the lock, ask for the messages. It throws a {@link WeftException} to refuse. */
    public void start(Consumer<Inbox.Account> opener) {
        loop.change(() -> {
            WeftException refusal = loop.refusal();
            if (refusal != null) {
                fail(refusal);
            } else if (!cancelled) {
                try {
                    opener.accept(account);
                } catch (WeftException e) {
                    fail(e);
                }
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the sink gets the outcome
    void whenActive(MonoSink<Void> sink) {
        active.whenComplete((nothing, error) -> {
            if (error == null) {
                sink.success();
            } else {
                sink.error(error);
            }
        });
    }

    /** Signals begin only after {@code onSubscribe} has returned. */
    public void attach(CoreSubscriber<? super Message> subscriber) {
        subscriber.onSubscribe(this);
        attach(Recipient.of(subscriber));
    }

    public void attach(Recipient newRecipient) {
        recipient = newRecipient;
        signal();
    }

    @Override
    public void request(long count) {
        if (Operators.validate(count)) {
            Operators.addCap(REQUESTED, this, count);
            if (form == Form.REPLIES) {
                tellDemand();
            }
            signal();
        }
    }

    @Override
    public void cancel() {
        if (!cancelled) {
            cancelled = true;
            loop.change(() -> inbox.cancel(account));
            settleActive();
            signal();
        }
    }

    /** Asks for nothing new. It completes once it has had what waits for it. */
    public void askToFinish() {
        loop.change(() -> {
            if (account.upstream != null) {
                account.upstream.finish();
            }
        });
    }

    /** In all. */
    public long requested() {
        return requested;
    }

    /** Exact only on the thread that delivers. */
    long unmetDemand() {
        return requested - emitter.messages;
    }

    /** Needs the lock, like the other methods that add. */
    void add(String subject, MessageView message, byte @Nullable [] largePayload) {
        queue.add(
                pool == null || largePayload != null
                        ? MessageBatch.of(subject, message, largePayload)
                        : pool.fill(subject, message));
    }

    /** Has the thread that delivers act when it has got this far. */
    void addAction(Runnable action) {
        queue.add(action);
        signal();
    }

    /** Returns false if the subscriber has no handler for gaps. */
    boolean addGap(String detail) {
        if (meters != null) {
            meters.gaps.increment();
        }
        options.gapHandler()
                .ifPresent(handler -> addAction(() -> handler.accept(new WeftException(Reason.GAP, detail))));
        return options.gapHandler().isPresent();
    }

    void addDrops(long messages) {
        if (meters != null) {
            meters.drops.increment((double) messages);
        }
        options.dropHandler().ifPresent(handler -> addAction(() -> handler.accept(messages)));
    }

    void addLane(LaneReader lane) {
        LaneSupply supply = Objects.requireNonNullElseGet(lanes, LaneSupply::new);
        supply.add(lane);
        lanes = supply;
    }

    /** Whether all that there is of its subscriber is a wait for {@code active()}. Needs the lock. */
    boolean isOnlyAwaited() {
        return !hasBeenActive && recipient == null;
    }

    void onActive() {
        hasBeenActive = true;
        loop.workers.execute(() -> active.complete(null));
    }

    /** Ends with an error, after the messages in the queue. */
    public void fail(WeftException cause) {
        failure = cause;
        settleActive();
        signal();
    }

    /** Ends with an error in place of the messages in the queue. */
    void abort(WeftException cause) {
        failure = cause;
        aborted = true;
        signal();
    }

    /** Completes after the messages in the queue. */
    public void finish() {
        finished = true;
        settleActive();
        signal();
    }

    /** Ends at once, because the client closes. */
    void complete() {
        completed = true;
        settleActive();
        signal();
    }

    void signal() {
        if (form != Form.POLLED_VIEWS) {
            if (STATE.getAndSet(this, SIGNALLED) == IDLE) {
                loop.handlers.execute(drain);
            }
        } else if (cancelled || completed) {
            loop.workers.execute(this::poll); // its owner may never poll again
        }
    }

    /** Delivers on the caller's thread, unless another is at it, and returns how many messages that were. */
    int poll() {
        if (!STATE.compareAndSet(this, IDLE, RUNNING)) {
            return 0;
        }
        try {
            return step();
        } finally {
            STATE.lazySet(this, IDLE);
        }
    }

    /** Whether it is the polling thread that reads the lanes. */
    boolean isInline() {
        return loop.options.hasInlineHandlers() && form != Form.POLLED_VIEWS;
    }

    /** For the polling thread of an inline delivery, without the lock. Returns the amount of work. */
    int pollLanes() {
        LaneSupply supply = lanes;
        return supply != null && supply.hasRecord() && isHungry() ? step() : 0;
    }

    /** For the thread that delivers, before it rests. Returns false if a lane has a record that is wanted. */
    boolean watchLanes() {
        LaneSupply supply = lanes;
        return supply == null || !isHungry() || supply.watch();
    }

    void tellDemand() {
        loop.change(tellDemand);
    }

    void settle() {
        loop.change(settle);
    }

    private void onDemand() {
        if (account.upstream != null) {
            account.upstream.onDemand();
        }
    }

    /** Ends the wait for a subscription that has ended. A subscriber's own cancel, often at its first message, is no error. */
    private void settleActive() {
        if (hasBeenActive || active.isDone()) {
            return;
        }
        WeftException cause = failure == null && (completed || finished)
                ? new WeftException(Reason.CLOSED, "The client was closed before the subscription was active.")
                : failure;
        loop.workers.execute(cause == null ? () -> active.complete(null) : () -> active.completeExceptionally(cause));
    }

    private void drain() {
        while (true) {
            state = RUNNING;
            int delivered = step();
            boolean mayRest = lanes == null || isInline() || (!linger(delivered > 0) && watchLanes());
            if (mayRest && STATE.compareAndSet(this, RUNNING, IDLE)) {
                return;
            }
        }
    }

    /** Keeps looking at the lanes for a moment, so that a busy one costs no hand-off. Returns whether there is work. */
    private boolean linger(boolean hasWorked) {
        LaneSupply supply = lanes;
        Spin spin = Workers.spin();
        if (supply == null || spin == null || supply.isEmpty() || !isHungry()) {
            return false;
        }
        if (hasWorked) {
            spin.onWork(System.nanoTime());
        }
        while (state == RUNNING && !supply.hasRecord()) {
            if (!spin.isWorthIt(System.nanoTime())) {
                return false;
            }
            spin.letOthersRun();
        }
        return true;
    }

    private boolean isHungry() {
        return emitter.messages < requested && recipient != null && !cancelled;
    }

    private int step() {
        long before = emitter.messages;
        Recipient target = recipient;
        if (target != null && !cancelled) {
            try {
                emitter.emit(target);
            } catch (RuntimeException | Error e) {
                onRecipientFailed(target, e);
            }
        }
        LaneSupply supply = lanes;
        if (cancelled || aborted) {
            queue.clear();
            if (supply != null) {
                supply.release();
            }
        }
        if (cancelled) {
            recipient = null;
        }
        if (supply != null) {
            supply.unmapClosed();
        }
        return (int) (emitter.messages - before);
    }

    /** A subscriber or gap handler that throws ends its own subscription and no other. */
    private void onRecipientFailed(Recipient target, Throwable error) {
        if (cancelled) {
            target.onLateError(error);
        } else {
            cancel();
            target.onError(error);
        }
    }
}

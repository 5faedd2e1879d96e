package dev.weft.client.internal;

import dev.weft.client.Message;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.protocol.Wire;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Operators;
import reactor.util.concurrent.Queues;

/**
 * Carries one subscription's messages from the polling thread to its subscriber, which is called on a worker and only as
 * far as it has asked. The queue between them is bounded by the credit that the broker has.
 */
final class Delivery implements Subscription {
    private static final int QUEUE_SEGMENT = 32;

    // Fields and not atomic objects, each of which is a cache miss for a client with many subscriptions.
    private static final AtomicIntegerFieldUpdater<Delivery> SIGNALS =
            AtomicIntegerFieldUpdater.newUpdater(Delivery.class, "signals");
    private static final AtomicLongFieldUpdater<Delivery> REQUESTED =
            AtomicLongFieldUpdater.newUpdater(Delivery.class, "requested");
    private static final AtomicLongFieldUpdater<Delivery> TAKEN_SMALL =
            AtomicLongFieldUpdater.newUpdater(Delivery.class, "takenSmall");
    private static final AtomicLongFieldUpdater<Delivery> TAKEN_LARGE =
            AtomicLongFieldUpdater.newUpdater(Delivery.class, "takenLarge");

    private final CompletableFuture<Void> active = new CompletableFuture<>();
    private final ClientAgent agent;
    private final Subscribe options;

    /** Has {@link Parcel}s, and handlers to run between them. Messages stay in their parcel until they are asked for. */
    private final Queue<Object> queue = Queues.unbounded(QUEUE_SEGMENT).get();

    private volatile long takenSmall;
    private volatile long takenLarge;
    private volatile int signals;
    private volatile long requested;

    /** How many messages the subscriber has begun or has been denied. Null unless the broker counts messages. */
    private final @Nullable AtomicLong claimed;

    private final Taken taken = new Taken();
    private final Runnable drain = this::drain;
    private volatile @Nullable CoreSubscriber<? super Message> subscriber;
    private volatile @Nullable WeftException failure;
    private volatile boolean aborted;
    private volatile boolean completed;
    private volatile boolean finished;

    /** The upstream hears of demand once this many messages are claimed. */
    private volatile long demandDueAt = Long.MAX_VALUE;

    private volatile boolean cancelled;

    // Guarded by the client's lock.
    private Inbox.@Nullable Account account;

    /** Running totals, written by one worker at a time. */
    private static final class Taken {
        long messages;

        /** With those that were recalled. */
        long passed;

        @Nullable
        Parcel parcel;

        long unsettled;

        /** Where the next payload is in the run at the head of the queue. */
        int runIndex;

        // The time with demand and no message, if the broker counts messages.
        boolean waiting;
        long waitingSinceNs;
        long waitedNs;
    }

    Delivery(ClientAgent agent, Subscribe options, boolean counted) {
        this.agent = agent;
        this.options = options;
        claimed = counted ? new AtomicLong() : null;
    }

    /** Has the opener, which runs under the lock, ask for the messages. It throws a {@link WeftException} to refuse. */
    void start(Consumer<Inbox.Account> opener) {
        agent.change(() -> {
            WeftException refusal = agent.refusal();
            if (refusal != null) {
                fail(refusal);
            } else if (!cancelled) {
                account = new Inbox.Account(this);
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
    void attach(CoreSubscriber<? super Message> newSubscriber) {
        newSubscriber.onSubscribe(this);
        subscriber = newSubscriber;
        signal();
    }

    @Override
    public void request(long count) {
        if (Operators.validate(count)) {
            Operators.addCap(REQUESTED, this, count);
            if (claimed == null && demandDueAt == 0) {
                tellDemand();
            }
            signal();
        }
    }

    @Override
    public void cancel() {
        if (!cancelled) {
            cancelled = true;
            agent.change(() -> {
                if (account != null) {
                    agent.inbox.cancel(account);
                }
            });
            settleActive();
            signal();
        }
    }

    /** Whether the subscriber has cancelled, or has been told of the end. */
    boolean isOver() {
        return cancelled;
    }

    long takenSmall() {
        return takenSmall;
    }

    long takenLarge() {
        return takenLarge;
    }

    long requested() {
        return requested;
    }

    /** Only for the worker, like {@link #waitedNs}. */
    long unmetDemand() {
        return requested - taken.messages;
    }

    long waitedNs() {
        return taken.waitedNs;
    }

    /** The parcel of the message that the subscriber is being given. Only for its {@code onNext}. */
    Parcel parcel() {
        return Objects.requireNonNull(taken.parcel);
    }

    /** Asks to hear of demand from this count of claimed messages on. With no such count, zero means at each request. */
    void tellDemandAt(long count) {
        demandDueAt = count;
    }

    long claimed() {
        return claimed == null ? 0 : claimed.get();
    }

    /** Denies the subscriber the messages that it has not begun, up to this count, and returns how many it had begun. */
    long recall(long count) {
        return Objects.requireNonNull(claimed).getAndSet(count);
    }

    void add(Parcel parcel) {
        queue.add(parcel);
    }

    /** Returns false if the subscriber has no handler for gaps. */
    boolean addGap(String detail) {
        options.gapHandler()
                .ifPresent(handler -> addHandler(() -> handler.accept(new WeftException(Reason.GAP, detail))));
        return options.gapHandler().isPresent();
    }

    void addDrops(long messages) {
        options.dropHandler().ifPresent(handler -> addHandler(() -> handler.accept(messages)));
    }

    void onActive() {
        agent.workers.execute(() -> active.complete(null));
    }

    /** Ends with an error, after the messages in the queue. */
    void fail(WeftException cause) {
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
    void finish() {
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
        if (SIGNALS.getAndIncrement(this) == 0) {
            agent.workers.execute(drain);
        }
    }

    private void addHandler(Runnable handler) {
        queue.add(handler);
        signal();
    }

    /** Ends the wait for a subscription that has ended. A subscriber's own cancel, often at its first message, is no error. */
    private void settleActive() {
        if (active.isDone()) {
            return;
        }
        WeftException cause = failure == null && (completed || finished)
                ? new WeftException(
                        WeftException.Reason.CLOSED, "The client was closed before the subscription was active.")
                : failure;
        agent.workers.execute(cause == null ? () -> active.complete(null) : () -> active.completeExceptionally(cause));
    }

    private void drain() {
        int seen = 1;
        do {
            CoreSubscriber<? super Message> target = subscriber;
            if (target != null && !cancelled) {
                try {
                    emit(target);
                } catch (RuntimeException | Error e) {
                    onSubscriberFailed(target, e);
                }
            }
            if (cancelled || aborted) {
                queue.clear();
            }
            if (cancelled) {
                subscriber = null;
            }
            seen = SIGNALS.addAndGet(this, -seen);
        } while (seen > 0);
    }

    private void emit(CoreSubscriber<? super Message> target) {
        long limit = options.limit();
        if (taken.waiting) {
            taken.waiting = false;
            taken.waitedNs += agent.clock.nanoTime() - taken.waitingSinceNs;
        }
        while (!cancelled) {
            if (completed || taken.messages == limit) {
                cancel();
                target.onComplete();
                return;
            }
            boolean skipQueue = aborted;
            // Both are read before the queue, which nothing joins after either is set.
            WeftException cause = failure;
            boolean isLast = finished;
            Object item = skipQueue ? null : queue.peek();
            boolean wanted = taken.messages < requested;
            if (claimed != null && wanted && claimed.get() >= demandDueAt) {
                tellDemand();
            }
            if (item instanceof Parcel parcel) {
                if (!wanted && taken.passed >= claimed()) {
                    return;
                }
                do {
                    take(parcel, wanted, target);
                } while (taken.runIndex != 0
                        && claimed == null
                        && taken.messages < Math.min(limit, requested)
                        && !(cancelled || completed || aborted));
            } else if (item != null) {
                queue.remove();
                ((Runnable) item).run();
            } else {
                if (claimed != null && wanted) {
                    taken.waiting = true;
                    taken.waitingSinceNs = agent.clock.nanoTime();
                }
                end(target, cause, isLast);
                return;
            }
        }
    }

    private void end(CoreSubscriber<? super Message> target, @Nullable WeftException cause, boolean isLast) {
        if (cause != null) {
            cancel();
            target.onError(cause);
        } else if (isLast) {
            cancel();
            target.onComplete();
        }
    }

    private void take(Parcel parcel, boolean wanted, CoreSubscriber<? super Message> target) {
        int index = taken.runIndex;
        int end = parcel.end(index);
        taken.runIndex = end;
        if (end == parcel.bytes().length) {
            taken.runIndex = 0;
            queue.remove();
        }
        if (parcel.isLarge()) {
            account(parcel.envelopeCost(), end);
        } else {
            account(parcel.envelopeCost() + end - index - Wire.PAYLOAD_PREFIX_LENGTH, 0);
        }
        if (claimed == null) {
            taken.messages++;
            target.onNext(parcel.message(index, end));
            return;
        }
        long number = taken.passed++;
        if (wanted && claimed.compareAndSet(number, number + 1)) {
            taken.messages++;
            taken.parcel = parcel;
            target.onNext(parcel.message(index, end));
            taken.parcel = null;
        }
    }

    private void tellDemand() {
        agent.change(() -> {
            if (account != null && account.upstream != null) {
                account.upstream.onDemand();
            }
        });
    }

    private void account(int small, int large) {
        TAKEN_SMALL.lazySet(this, takenSmall + small);
        if (large > 0) {
            TAKEN_LARGE.lazySet(this, takenLarge + large);
        }
        taken.unsettled += small;
        Inbox.Account own = Objects.requireNonNull(account); // set before the queue had anything
        if (taken.unsettled >= own.settleThreshold() || large > 0) {
            taken.unsettled = 0;
            agent.change(() -> agent.inbox.settle(own));
        }
    }

    /** A subscriber or gap handler that throws ends its own subscription and no other. */
    private void onSubscriberFailed(CoreSubscriber<? super Message> target, Throwable error) {
        if (cancelled) {
            Operators.onErrorDropped(error, target.currentContext());
        } else {
            cancel();
            target.onError(error);
        }
    }
}

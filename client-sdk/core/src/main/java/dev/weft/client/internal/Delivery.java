package dev.weft.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Message;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Wire;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.concurrent.UnsafeBuffer;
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
    private static final int QUEUE_SEGMENT = 64;

    private final CompletableFuture<Void> active = new CompletableFuture<>();
    private final ClientAgent agent;
    private final Subscribe options;
    private final Queue<Item> queue = Queues.<Item>unbounded(QUEUE_SEGMENT).get();
    private final AtomicInteger signals = new AtomicInteger();
    private final AtomicLong requested = new AtomicLong();
    private final Taken taken = new Taken();
    private final Runnable drain = this::drain;
    private volatile @Nullable CoreSubscriber<? super Message> subscriber;
    private volatile @Nullable WeftException failure;
    private volatile boolean aborted;
    private volatile boolean completed;
    private volatile boolean cancelled;

    // Guarded by the client's lock.
    private final UnsafeBuffer subjectBytes = new UnsafeBuffer(new byte[0]);
    private String subject = "";
    private Inbox.@Nullable Account account;

    private sealed interface Item {}

    /** Messages stay in their run until they are asked for, which keeps that work off the polling thread. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Run(String subject, int envelopeCost, byte[] payloads) implements Item {}

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Large(String subject, int envelopeCost, byte[] payload) implements Item {}

    private record Gap(WeftException cause) implements Item {}

    /** Running totals, written by one worker at a time. */
    private static final class Taken {
        final AtomicLong small = new AtomicLong();
        final AtomicLong large = new AtomicLong();
        long messages;
        long unsettled;

        /** Where the next payload is in the run at the head of the queue. */
        int runIndex;
    }

    Delivery(ClientAgent agent, Subscribe options) {
        this.agent = agent;
        this.options = options;
    }

    /** Asks the broker for the messages. */
    void start(byte[] pattern) {
        agent.change(() -> {
            WeftException refusal = agent.refusal();
            if (refusal != null) {
                fail(refusal);
            } else if (!cancelled) {
                account = agent.inbox.open(this, pattern);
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
            requested.accumulateAndGet(count, Operators::addCap);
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
        return taken.small.get();
    }

    long takenLarge() {
        return taken.large.get();
    }

    boolean outlivesGaps() {
        return options.gapHandler().isPresent();
    }

    /** Copies a run into the queue. */
    void add(MessageView view, byte @Nullable [] largePayload) {
        if (!view.hasSubject(subjectBytes, subjectBytes.capacity())) {
            var bytes = new byte[view.subjectLength()];
            view.copySubject(bytes);
            subjectBytes.wrap(bytes);
            subject = new String(bytes, UTF_8);
        }
        queue.add(
                largePayload == null
                        ? new Run(subject, view.envelopeCost(), view.copyPayloads())
                        : new Large(subject, view.envelopeCost(), largePayload));
    }

    void addGap(WeftException gap) {
        queue.add(new Gap(gap));
        signal();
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

    /** Ends at once, because the client closes. */
    void complete() {
        completed = true;
        settleActive();
        signal();
    }

    void signal() {
        if (signals.getAndIncrement() == 0) {
            agent.workers.execute(drain);
        }
    }

    /** Ends the wait for a subscription that has ended. A subscriber's own cancel, often at its first message, is no error. */
    private void settleActive() {
        if (active.isDone()) {
            return;
        }
        WeftException cause = failure == null && completed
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
            seen = signals.addAndGet(-seen);
        } while (seen > 0);
    }

    private void emit(CoreSubscriber<? super Message> target) {
        long limit = options.limit();
        while (!cancelled) {
            if (completed || taken.messages == limit) {
                cancel();
                target.onComplete();
                return;
            }
            boolean skipQueue = aborted;
            WeftException cause = failure; // read before the queue, which nothing joins after it is set
            Item item = skipQueue ? null : queue.peek();
            if (item == null) {
                if (cause != null) {
                    cancel();
                    target.onError(cause);
                }
                return;
            }
            if (item instanceof Gap gap) {
                queue.remove();
                options.gapHandler().orElseThrow().accept(gap.cause());
            } else if (taken.messages >= requested.get()) {
                return;
            } else if (item instanceof Run run) {
                target.onNext(takeFrom(run));
            } else if (item instanceof Large large) {
                queue.remove();
                account(large.envelopeCost(), large.payload().length);
                target.onNext(new Message(large.subject(), large.payload()));
            }
        }
    }

    private Message takeFrom(Run run) {
        byte[] payload = MessageView.payloadAt(run.payloads(), taken.runIndex);
        taken.runIndex += Wire.PAYLOAD_PREFIX_LENGTH + payload.length;
        if (taken.runIndex == run.payloads().length) {
            taken.runIndex = 0;
            queue.remove();
        }
        account(run.envelopeCost() + payload.length, 0);
        return new Message(run.subject(), payload);
    }

    private void account(int small, int large) {
        taken.messages++;
        taken.small.setRelease(taken.small.getPlain() + small);
        if (large > 0) {
            taken.large.setRelease(taken.large.getPlain() + large);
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

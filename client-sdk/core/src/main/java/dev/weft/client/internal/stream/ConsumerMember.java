package dev.weft.client.internal.stream;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Handovers;
import dev.weft.client.stream.StoredMessage;
import dev.weft.protocol.Wire;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;

/**
 * One subscriber's part in a named consumer. It asks ahead for as many messages as the subscriber has lately got through in a moment, and gives
 * back those that have had to wait, so that a slow message delays no other for long. Its state is guarded by itself.
 *
 * @param <T> a delivery, or a list of them
 */
final class ConsumerMember<T> implements Subscription {
    private static final int MOST_AHEAD = 8192;
    private static final int MOST_BYTES_AHEAD = 4 << 20;
    private static final long TICK_MS = 20;
    private static final long BRISK_NS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long STALE_NS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The store waits twice as long for a message to be begun. */
    private static final long EXPIRED_NS = TimeUnit.SECONDS.toNanos(1);

    private final Calls calls;
    private final Consume options;
    private final Verdicts verdicts;
    private final CoreSubscriber<? super T> subscriber;
    private final int unit;
    private final Handovers handovers;
    private final Function<List<Delivery>, T> packer;
    private final Disposable.Swap joining = Disposables.swap();
    private final Runnable drain = this::drain;

    /** Leases, and gaps and an end in their places. */
    private final ArrayDeque<Object> buffer = new ArrayDeque<>();

    private long demand;
    private int ahead;
    private int averageBytes = 1;
    private long filledNs;
    private long handedLately;
    private long countedSinceNs;
    private boolean isDraining;
    private boolean isTicking;
    private boolean hasLeft;

    /** The unit is how many messages the subscriber takes at once. */
    ConsumerMember(
            Verdicts verdicts, CoreSubscriber<? super T> subscriber, int unit, Function<List<Delivery>, T> packer) {
        this.verdicts = verdicts;
        this.subscriber = subscriber;
        this.unit = unit;
        this.packer = packer;
        handovers = subscriber
                .currentContext()
                .<Handovers>getOrEmpty(Handovers.class)
                .orElseGet(Handovers::new);
        calls = verdicts.calls;
        options = verdicts.options;
    }

    void start() {
        subscriber.onSubscribe(this);
        join();
    }

    private void join() {
        joining.update(Disposables.disposed());
        Flux<Reply> attempt = Flux.defer(() -> {
            UseRequest.Join join = rejoin();
            var decoder = new Decoder();
            return join == null
                    ? Flux.empty()
                    : calls.stream(StreamSubjects.USE + verdicts.stream, Calls.payloadOf(UseRequest.class, join))
                            .doOnNext(reply -> onReply(reply, join.session(), decoder));
        });
        // Work goes on through a lost connection, but an operator cuts one because the work hangs.
        Disposable evictions = calls.weft
                .events()
                .filter(event -> event.type() == ConnectionEvent.Type.DISCONNECTED
                        && event.detail().contains(Wire.BY_OPERATOR))
                .onErrorComplete()
                .subscribe(event -> verdicts.giveUpAll());
        joining.replace(Disposables.composite(
                evictions,
                Flux.defer(() -> calls.retrying(Calls.Target.stream(verdicts.stream), false, attempt))
                        .subscribe(null, this::fail)));
    }

    @Override
    public void request(long count) {
        if (Operators.validate(count)) {
            synchronized (this) {
                demand = Operators.addCap(demand, count);
                if (isDraining) {
                    return;
                }
                startDrain();
            }
            verdicts.sendIfDue();
        }
    }

    @Override
    public void cancel() {
        synchronized (this) {
            if (hasLeft) {
                return;
            }
            hasLeft = true;
            buffer.clear();
        }
        verdicts.leave();
        joining.dispose();
    }

    /** What it has not begun is the store's again, and so is a gap that it has not reported. */
    private synchronized UseRequest.@Nullable Join rejoin() {
        buffer.removeIf(item -> !(item instanceof Throwable));
        return hasLeft ? null : verdicts.rejoin(wanted());
    }

    private void onReply(Reply reply, int session, Decoder decoder) {
        List<StoredMessage> messages =
                reply instanceof Reply.Deliveries some ? decoder.decode(some.blocks()) : List.of();
        long nowNs = System.nanoTime();
        synchronized (this) {
            if (hasLeft || !verdicts.onReply(reply, session, messages.size())) {
                return;
            }
            filledNs = buffer.isEmpty() && !isDraining ? nowNs : filledNs;
            if (reply instanceof Reply.Deliveries some && !messages.isEmpty()) {
                for (int i = 0; i < messages.size(); i++) {
                    buffer.add(new Lease(verdicts, messages.get(i), (int) some.attempts()[i], nowNs));
                }
                averageBytes = Math.max(
                        messages.get(0).message().payload().length,
                        Math.max(some.blocks().length() / messages.size(), averageBytes - averageBytes / 8));
                ahead = Math.min(ahead, MOST_BYTES_AHEAD / averageBytes);
                tickSoon();
            } else if (reply instanceof Reply.Gap) {
                buffer.add(reply);
            }
            startDrain();
        }
        verdicts.sendIfDue();
    }

    /** Like a subscription, it completes when the client is closed. */
    private synchronized void fail(Throwable error) {
        buffer.removeIf(Lease.class::isInstance);
        buffer.add(error);
        startDrain();
    }

    /** Not on the thread that brings the replies, which must see those that come while the subscriber blocks. */
    private void startDrain() {
        if (!isDraining && canHand()) {
            isDraining = true;
            calls.workers.execute(drain);
        }
        verdicts.want(wanted(), ahead);
    }

    private boolean canHand() {
        return !hasLeft && !buffer.isEmpty() && (demand > 0 || !(buffer.peek() instanceof Lease));
    }

    /** How many more messages it wants than it has got. */
    private long wanted() {
        return (demand > 0 && !isDraining ? unit : 0) + (long) ahead - buffer.size();
    }

    private void drain() {
        for (Object next = take(); next != null; next = take()) {
            if (next instanceof List<?> deliveries) {
                @SuppressWarnings("unchecked") // it has made the list
                T item = packer.apply((List<Delivery>) deliveries);
                try {
                    subscriber.onNext(item);
                } finally {
                    handovers.end();
                }
            } else if (next instanceof Lease spent) {
                spent.bury("It was not acknowledged in time.", spent.attempt() - 1)
                        .subscribe(null, this::fail);
            } else if (next instanceof Reply.Gap gap) {
                onGap(gap);
            } else if (next instanceof Throwable error) {
                end(error);
            }
        }
        verdicts.sendIfDue();
    }

    /** Returns what the subscriber gets next, or a lease that has had all its attempts; or null at the end of the drain. */
    private synchronized @Nullable Object take() {
        long nowNs = System.nanoTime();
        if (buffer.peek() instanceof Lease oldest && nowNs - oldest.receivedNs > EXPIRED_NS) {
            giveBack(nowNs);
        }
        if (!canHand()) {
            isDraining = false;
            if (buffer.isEmpty() && verdicts.hasGotAll() && nowNs - filledNs < BRISK_NS) {
                ahead = Math.min(Math.min(MOST_AHEAD, MOST_BYTES_AHEAD / averageBytes), 2 * ahead + unit);
            }
            verdicts.want(wanted(), ahead);
            return null;
        }
        if (!(buffer.peek() instanceof Lease first) || first.attempt() > options.maxAttempts()) {
            return buffer.peek() instanceof Lease spent ? begin(spent, nowNs) : buffer.remove();
        }
        demand -= demand == Long.MAX_VALUE ? 0 : 1;
        var deliveries = new ArrayList<Delivery>(Math.min(unit, buffer.size()));
        while (deliveries.size() < unit
                && buffer.peek() instanceof Lease lease
                && lease.attempt() <= options.maxAttempts()) {
            deliveries.add(begin(lease, nowNs));
        }
        verdicts.want(wanted(), ahead);
        handovers.begin();
        return deliveries;
    }

    private Lease begin(Lease lease, long nowNs) {
        buffer.remove();
        handedLately++;
        verdicts.onBegun(lease, nowNs);
        tickSoon();
        return lease;
    }

    private void onGap(Reply.Gap gap) {
        try {
            Reading.onGap(gap, options.read().gapHandler());
            verdicts.onReported(gap);
        } catch (RuntimeException e) {
            verdicts.onReported(gap);
            end(e);
        }
    }

    private void end(Throwable error) {
        cancel();
        if (Calls.is(error, Reason.CLOSED)) {
            subscriber.onComplete();
        } else {
            subscriber.onError(error);
        }
    }

    private void tickSoon() {
        if (!isTicking) {
            isTicking = true;
            calls.after(TICK_MS, this::tick);
        }
    }

    private void tick() {
        long nowNs = System.nanoTime();
        synchronized (this) {
            isTicking = false;
            if (buffer.peek() instanceof Lease oldest && nowNs - oldest.receivedNs > STALE_NS) {
                giveBack(nowNs);
                verdicts.want(wanted(), ahead);
            }
            if (nowNs - countedSinceNs > 2 * STALE_NS) {
                countedSinceNs = nowNs;
                handedLately = 0;
            }
            if (!buffer.isEmpty() && !hasLeft) {
                tickSoon();
            }
        }
        verdicts.reportBegun();
    }

    /**
     * From then on it asks for what it has got through in a brisk moment. It joins anew, so that the messages that are on their way go back
     * too, and do not overtake these.
     */
    private void giveBack(long nowNs) {
        ahead = (int) Math.min(ahead / 2, handedLately * BRISK_NS / Math.max(STALE_NS, nowNs - countedSinceNs));
        buffer.removeIf(Lease.class::isInstance);
        verdicts.endSession();
        calls.workers.execute(this::join);
    }
}

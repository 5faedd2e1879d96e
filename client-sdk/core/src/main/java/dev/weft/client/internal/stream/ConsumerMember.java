package dev.weft.client.internal.stream;

import dev.weft.client.Message;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/** One subscriber's part in a named consumer. It takes what is asked for, and no more than it has lately got through in a moment. */
final class ConsumerMember {
    private static final int MAX_TAKEN = 1024;
    private static final long BRISK_NS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long LEAVING_NS = TimeUnit.MILLISECONDS.toNanos(250);

    final Streams streams;
    final Calls calls;
    final String stream;
    final Consume options;

    private final Calls.Target target;
    private final FluxSink<Delivery> sink;

    /** Shared by all subscriptions to one Flux, so that a retry does not make a removed consumer anew. */
    private final AtomicReference<@Nullable Membership> latest;

    private final Disposable.Swap taking = Disposables.swap();
    private final AtomicBoolean isBusy = new AtomicBoolean();
    private volatile long askedNs;
    private volatile boolean hasLeft;
    private int pace = 1;

    /** Null until it has joined. */
    private volatile @Nullable Verdicts verdicts;

    ConsumerMember(
            Streams streams,
            Calls calls,
            String stream,
            Consume options,
            AtomicReference<@Nullable Membership> latest,
            FluxSink<Delivery> sink) {
        this.streams = streams;
        this.calls = calls;
        this.stream = stream;
        this.options = options;
        this.sink = sink;
        target = Calls.Target.stream(stream);
        this.latest = latest;
    }

    /** With a count of zero, it only makes or finds the consumer. */
    static Fields takeRequest(Consume options, long count) {
        return Fields.op("take")
                .put("consumer", options.name())
                .putRead(options.read())
                .put("count", count)
                .put("ackWaitMs", options.ackWait().toMillis());
    }

    void start() {
        sink.onDispose(this::leave);
        sink.onRequest(count -> takeIfWanted());
    }

    /** The answer to a recent take may be on its way. It is waited for and given back, or its messages would sit out the ack wait. */
    private void leave() {
        hasLeft = true;
        long leftNs = askedNs + LEAVING_NS - System.nanoTime();
        if (sink.isCancelled() && isBusy.get() && leftNs > 0) {
            CompletableFuture.delayedExecutor(leftNs, TimeUnit.NANOSECONDS, Runnable::run)
                    .execute(taking::dispose);
        } else {
            taking.dispose();
        }
    }

    private void takeIfWanted() {
        if (sink.requestedFromDownstream() > 0 && !hasLeft && isBusy.compareAndSet(false, true)) {
            askedNs = System.nanoTime();
            Verdicts joined = verdicts;
            Fields request = joined == null ? joinRequest() : takeRequest(joined.membership);
            Flux<List<Message>> attempt = calls.stream(StreamSubjects.USE + stream, request.payload())
                    .collectList()
                    .flux();
            // The slot comes first, since the reply may start the next take before subscribe has returned.
            Disposable.Swap slot = Disposables.swap();
            taking.replace(slot);
            slot.replace(calls.retrying(target, false, attempt)
                    .subscribe(joined == null ? this::onJoined : replies -> onTaken(joined, replies), this::fail));
        }
    }

    private Fields joinRequest() {
        Fields request = takeRequest(options, 0).put("joins", true);
        Membership before = latest.get();
        return before == null
                ? request
                : request.put("wasOf", before.streamId()).put(Verdict.CONSUMER_ID, before.consumerId());
    }

    private Fields takeRequest(Membership membership) {
        return takeRequest(options, Math.max(1, Math.min(pace, sink.requestedFromDownstream())))
                .put("id", membership.streamId())
                .put(Verdict.CONSUMER_ID, membership.consumerId());
    }

    private void onJoined(List<Message> replies) {
        for (Message reply : replies) {
            Fields ids = Fields.of(reply.payload());
            if (!ids.has(Verdict.CONSUMER_ID)) {
                fail(new WeftException(
                        WeftException.Reason.RESPONDER_FAILED,
                        "The broker of the stream " + stream + " is older than this client. Upgrade it."));
                return;
            }
            var membership = new Membership(ids.number("id"), ids.number(Verdict.CONSUMER_ID));
            latest.set(membership);
            verdicts = new Verdicts(calls, target, options.name(), membership);
        }
        isBusy.set(false);
        takeIfWanted();
    }

    private void onTaken(Verdicts joined, List<Message> replies) {
        long startNs = System.nanoTime();
        var leases = new ArrayList<Lease>();
        var decoder = new Decoder();
        for (Message reply : replies) {
            if (reply.headers().containsKey(Replies.GAP)) {
                onGap(Reading.gap(reply));
            } else if (reply.headers().containsKey(Replies.NEXT)) {
                decoder.decode(
                        reply.payload(),
                        (message, attempt) -> leases.add(new Lease(this, joined, message, (int) attempt)));
            }
        }
        leases.forEach(this::hand);
        if (System.nanoTime() - startNs > BRISK_NS) {
            pace = Math.max(1, pace / 4);
        } else if (leases.size() == pace) {
            pace = Math.min(MAX_TAKEN, 2 * pace);
        }
        isBusy.set(false);
        takeIfWanted();
    }

    private void hand(Lease lease) {
        if (hasLeft) {
            lease.giveBack()
                    .onErrorComplete()
                    .subscribe(); // or else it comes again after the wait for its acknowledgement
        } else if (lease.attempt() > options.maxAttempts()) {
            lease.reject().subscribe(null, this::fail);
        } else {
            sink.next(lease);
        }
    }

    private void onGap(WeftException gap) {
        Consumer<WeftException> handler = options.read().gapHandler();
        if (handler == null) {
            fail(gap);
        } else {
            handler.accept(gap);
        }
    }

    /** Like a subscription, it completes when the client is closed. */
    private void fail(Throwable error) {
        hasLeft = true;
        if (error instanceof WeftException weft && weft.reason() == WeftException.Reason.CLOSED) {
            sink.complete();
        } else if (!sink.isCancelled()) {
            sink.error(error);
        }
    }
}

package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.internal.connection.ConnectionManager;
import dev.weft.client.internal.connection.Services;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.MessageBatch;
import dev.weft.client.internal.metrics.Meters;
import dev.weft.client.internal.metrics.Observations;
import dev.weft.client.internal.publish.Outbox;
import dev.weft.client.internal.request.Requests;
import dev.weft.client.internal.request.Responses;
import dev.weft.client.internal.subscribe.Inbox;
import dev.weft.client.internal.subscribe.LaneReaders;
import dev.weft.client.internal.subscribe.Subscriptions;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.PollingLoop;
import dev.weft.protocol.Digest;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.Wire;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/** A whole client, as a duty cycle with no thread or clock of its own. It builds the parts, and runs them in order. */
public final class ClientAgent extends EventLoop implements PollingLoop.DutyCycle, ConnectionManager.Listener {
    private static final int WINDOW = 4 * 1024 * 1024;

    /** The longest that a message waits in a part-filled frame when its source blocks in the middle of a run. */
    private static final long DEFERRAL_NS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Null without a registry. */
    final @Nullable Observations observations;

    // These need the lock.
    final Outbox outbox;
    public final Inbox inbox;
    final Subscriptions subscriptions;
    final Requests requests;
    final Responses responses = new Responses();
    final Drains drains;
    final ConnectionManager connections;

    private final Fabrics fabrics;
    private final @Nullable Meters meters;
    private final LaneReaders lanes;
    private final Consumer<MessageBatch> onReplyByLane;
    private final long seed;
    private final CompletableFuture<Void> connected = new CompletableFuture<>();
    private boolean done;
    private boolean deferred;
    private boolean watchingDeferred;
    private long keys;
    private long watchEndNs;
    private long lastTickNs;

    /**
     * Connects in its first cycles. The seed is for ids, which must differ from those of every other client.
     *
     * @throws dev.weft.fabric.FabricException if the options have something that is no URL
     */
    public ClientAgent(WeftOptions options, long seed, Fabrics fabrics, NanoClock clock, Executor workers) {
        super(options, fabrics.poller(), clock, workers);
        this.fabrics = fabrics;
        meters = options.metrics().isEmpty()
                ? null
                : new Meters(options.metrics().get(), clock);
        observations = options.observations().isEmpty()
                ? null
                : new Observations(options.observations().get());
        this.seed = seed;
        var random = new SplittableRandom(nextKey());
        long quarter = options.memoryBudgetBytes() / 4;
        var intake = new Intake(
                (int) Math.min(WINDOW, quarter / 4),
                new MemoryPool(quarter),
                new MemoryPool(2 * quarter),
                Wire.MAX_MESSAGE_LENGTH);
        outbox = new Outbox(this, meters, nextKey(), quarter);
        inbox = new Inbox(this, meters, intake);
        lanes = new LaneReaders(this);
        subscriptions = new Subscriptions(inbox, lanes, random, responses::acceptOpenCalls);
        requests = new Requests(this, outbox, inbox, meters, random.nextLong());
        onReplyByLane = requests::onAnswer;
        drains = new Drains(this, subscriptions, requests, responses, outbox);
        var services = new Services(this, fabrics, intake, outbox, inbox, subscriptions, lanes, requests, responses);
        connections = new ConnectionManager(services, meters, random, this::nextKey, this);
        lastTickNs = clock.nanoTime();
        watchEndNs = lastTickNs;
    }

    /** Completes, under the lock, when the first broker has taken the client, or every URL has failed. */
    public CompletableFuture<Void> connected() {
        return connected;
    }

    @Override
    public int doWork(long nowNs) {
        if (done) {
            return 0;
        }
        int work = lanes.doWork(onReplyByLane) + fabrics.poll(nowNs);
        if (nowNs - lastTickNs >= Wire.TICK_NS) {
            long elapsedNs = Wire.fairElapsedNs(lastTickNs, nowNs);
            lastTickNs = nowNs;
            responses.acceptOpenCalls();
            inbox.tick(elapsedNs);
            connections.tick(nowNs, elapsedNs);
            outbox.tick(nowNs);
            drains.tick(nowNs);
        }
        connections.doWork(nowNs);
        requests.expire(nowNs);
        inbox.signalArrivals();
        work += outbox.drain();
        if (meters != null) {
            meters.onCycle(nowNs, outbox.isHoldingBack());
        }
        if (nowNs - watchEndNs >= 0) {
            watchingDeferred = deferred;
            watchEndNs = deferred ? nowNs + DEFERRAL_NS : nowNs;
            deferred = false;
        }
        if (!deferred || outbox.hasReady()) {
            work += connections.flush();
        }
        outbox.completions.poll();
        return work;
    }

    @Override
    public int doUnlockedWork() {
        return inline == null ? 0 : inline.run() + lanes.pollInline();
    }

    @Override
    public long idleLimitNs(long nowNs) {
        if (!lanes.prepareToSleep() || (inline != null && !inline.isEmpty())) {
            return 0;
        }
        return Math.min(
                requests.idleLimitNs(nowNs), (watchingDeferred ? watchEndNs : lastTickNs + Wire.TICK_NS) - nowNs);
    }

    @Override
    public boolean isDone() {
        return done;
    }

    /** The polling thread has ended. */
    void onPollingEnded() {
        if (inline != null) {
            inline.close();
        }
    }

    @Override
    public boolean mayStore() {
        return refusal == null || (!done && outbox.copies.isInUse());
    }

    @Override
    public void sendNow() {
        if (!done) {
            deferred = false;
            connections.flush();
            outbox.completions.poll();
            if (connections.needsPolling() || outbox.hasTransfers()) {
                wake();
            }
        }
    }

    @Override
    public void sendSoon() {
        if (!deferred) {
            deferred = true;
            if (!watchingDeferred) {
                wake();
            }
        }
    }

    /** Never zero. Unlike a seeded random number, it cannot be worked out from the ids that others see. */
    private long nextKey() {
        return Digest.of(seed, keys++);
    }

    @Override
    public void onConnected(Identity broker) {
        maxMessageLength = broker.maxMessageLength();
        connected.complete(null);
    }

    @Override
    public boolean isConnected() {
        return connections.isConnected();
    }

    /** A flush that is allowed while the client closes. The sink must not lead to users' code. */
    void flushOrFail(MonoSink<Void> sink) {
        WeftException cause = refusal();
        if (cause != null && (done || cause.reason() != Reason.CLOSED)) {
            sink.error(cause);
        } else {
            outbox.flush(sink);
        }
    }

    /** Refuses new work and completes the subscriptions, which might otherwise hold what is left to flush. */
    void beginToClose() {
        if (refusal == null) {
            refusal = new WeftException(Reason.CLOSED, "The client is closed. Connect again to use the broker.");
            subscriptions.completeAll();
            responses.abandonAll();
            requests.failAll(refusal, mayStore());
            outbox.stopFeeds(refusal);
        }
    }

    /** Ends the session, and fails all that is still open. */
    @Override
    public void end(WeftException cause) {
        if (done) {
            return;
        }
        done = true;
        if (refusal == null || cause.reason() != Reason.CLOSED) {
            refusal = cause;
        }
        connected.completeExceptionally(cause);
        subscriptions.failAll(cause);
        responses.cancelAll();
        requests.failAll(cause, false);
        outbox.failAll(cause);
        drains.failAll(cause);
        connections.events.complete();
        connections.close();
        outbox.completions.poll();
        wake();
    }
}

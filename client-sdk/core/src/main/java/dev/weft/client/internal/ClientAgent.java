package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.internal.stream.CapturedPublishes;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.PollingLoop;
import dev.weft.protocol.Digest;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.Wire;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * A whole client, as a duty cycle with no thread or clock of its own.
 *
 * <p>One lock guards all of it, the fabric included. The polling thread holds it for each cycle, and users' threads take
 * it to write straight to the link, which saves a message the hand-off. Users' code never runs under it.
 */
public final class ClientAgent implements PollingLoop.DutyCycle {
    private static final int WINDOW = 4 * 1024 * 1024;

    /** The longest that a message waits in a part-filled frame when its source blocks in the middle of a run. */
    private static final long DEFERRAL_NS = TimeUnit.MILLISECONDS.toNanos(1);

    final WeftOptions options;
    final Fabrics fabrics;
    final NanoClock clock;
    final Executor workers;

    /** Runs subscribers, responders and the callbacks of requests. */
    final Executor handlers;

    final Intake intake;

    /** Null without a registry. */
    final @Nullable Meters meters;

    /** Null without a registry. */
    final @Nullable Observations observations;

    /** Needs the lock, like the parts below. */
    final RandomGenerator random;

    final Outbox outbox;
    final Inbox inbox;
    final Subscriptions subscriptions;
    final Requests requests;
    final Responses responses = new Responses();
    final Lanes lanes = new Lanes(this);
    final Completions completions = new Completions(this);
    final Drains drains;
    final Events events;

    /** Is set by the API over this agent, through which copies for streams are sent. */
    Supplier<CapturedPublishes> capturedPublishes = () -> {
        throw new IllegalStateException("The agent has no client.");
    };

    private final ReentrantLock lock = new SpinningLock();
    private final long seed;
    private final Roaming roaming;
    private final @Nullable InlineTasks inline;
    private final CompletableFuture<Void> connected = new CompletableFuture<>();
    private volatile int maxMessageLength = Wire.MAX_MESSAGE_LENGTH;
    private @Nullable WeftException refusal;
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
        this.options = options;
        this.fabrics = fabrics;
        this.clock = clock;
        this.workers = workers;
        inline = options.hasInlineHandlers() ? new InlineTasks(fabrics.poller(), workers) : null;
        handlers = inline == null ? workers : inline;
        meters = options.metrics().isEmpty()
                ? null
                : new Meters(options.metrics().get(), clock);
        observations = options.observations().isEmpty()
                ? null
                : new Observations(options.observations().get());
        this.seed = seed;
        random = new SplittableRandom(nextKey());
        long quarter = options.memoryBudgetBytes() / 4;
        intake = new Intake(
                (int) Math.min(WINDOW, quarter / 4),
                new MemoryPool(quarter),
                new MemoryPool(2 * quarter),
                Wire.MAX_MESSAGE_LENGTH);
        outbox = new Outbox(this, quarter);
        inbox = new Inbox(intake);
        events = new Events(workers);
        subscriptions = new Subscriptions(this);
        requests = new Requests(this, random.nextLong());
        drains = new Drains(this);
        roaming = new Roaming(this);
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
        int work = lanes.doWork() + fabrics.poll(nowNs);
        if (nowNs - lastTickNs >= Wire.TICK_NS) {
            long elapsedNs = Wire.fairElapsedNs(lastTickNs, nowNs);
            lastTickNs = nowNs;
            responses.acceptOpenCalls();
            inbox.tick(elapsedNs);
            roaming.tick(nowNs, elapsedNs);
            outbox.tick(nowNs);
            drains.tick(nowNs);
        }
        roaming.doWork(nowNs);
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
        if (!deferred || !outbox.isEmpty()) {
            work += roaming.flush();
        }
        completions.poll();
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

    int maxMessageLength() {
        return maxMessageLength;
    }

    ReentrantLock lock() {
        return lock;
    }

    /** Makes a change under the lock, and sends what it wrote. */
    void change(Runnable change) {
        lock.lock();
        try {
            change.run();
            sendNow();
        } finally {
            lock.unlock();
        }
    }

    <T> T read(Supplier<T> reading) {
        lock.lock();
        try {
            return reading.get();
        } finally {
            lock.unlock();
        }
    }

    /** Starts something new under the lock and returns true, or else tells the sink why that is no longer possible. */
    boolean begin(MonoSink<?> sink, Runnable start) {
        return begin(sink, false, start);
    }

    /** Likewise, for what may have to go on while the client closes. */
    boolean begin(MonoSink<?> sink, boolean isForStoring, Runnable start) {
        WeftException cause;
        lock.lock();
        try {
            cause = isForStoring && mayStore() ? null : refusal();
            if (cause == null) {
                start.run();
                sendNow();
            }
        } finally {
            lock.unlock();
        }
        if (cause != null) {
            sink.error(cause);
        }
        return cause == null;
    }

    /** Why nothing new can start, or null while it can. Needs the lock, like all the methods below. */
    @Nullable
    WeftException refusal() {
        // A copy, since Reactor adds to the exceptions that pass through it.
        return refusal == null ? null : new WeftException(refusal.reason(), refusal.getMessage(), refusal.getCause());
    }

    /** Whether calls that store messages may be made. A client that closes must still get its copies to their streams. */
    boolean mayStore() {
        return refusal == null || (!done && outbox.copies.isInUse());
    }

    /** Sends what the caller has written, and leaves to the polling thread whatever cannot go now. */
    void sendNow() {
        if (!done) {
            deferred = false;
            roaming.flush();
            completions.poll();
            if (roaming.needsPolling() || outbox.hasTransfers()) {
                fabrics.poller().wake();
            }
        }
    }

    /**
     * Leaves what the caller has written in its frame, for the messages that are about to follow. In case they do not,
     * the polling thread sends it: at once the first time, and each millisecond while this keeps being called.
     */
    void sendSoon() {
        if (!deferred) {
            deferred = true;
            if (!watchingDeferred) {
                fabrics.poller().wake();
            }
        }
    }

    void countSent(Topic topic, int length) {
        if (meters != null) {
            meters.onSent(topic, length);
        }
    }

    /** Never zero. Unlike what {@link #random} gives, it cannot be worked out from the ids that others see. */
    long nextKey() {
        return Digest.of(seed, keys++);
    }

    void wake() {
        fabrics.poller().wake();
    }

    void onConnected(Line line) {
        maxMessageLength = line.broker().maxMessageLength();
        connected.complete(null);
    }

    boolean isConnected() {
        return roaming.present() != null;
    }

    /** Null while there is no broker. */
    @Nullable
    Line line() {
        return roaming.present();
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
            requests.failAll(refusal, call -> !(call.topic.isForStoring() && mayStore()));
            outbox.stopFeeds(refusal);
        }
    }

    /** Ends the session, and fails all that is still open. */
    void end(WeftException cause) {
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
        requests.failAll(cause, call -> true);
        outbox.failAll(cause);
        drains.failAll(cause);
        events.complete();
        roaming.close();
        completions.poll();
        wake();
    }
}

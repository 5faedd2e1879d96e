package dev.weft.client.internal;

import dev.weft.client.Peer;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.PollingLoop;
import dev.weft.protocol.Channel;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.PeerEntry;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.Session;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Role;
import dev.weft.protocol.sbe.Trouble;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * One session with a broker, as a duty cycle with no thread or clock of its own.
 *
 * <p>One lock guards all of it, the fabric included. The polling thread holds it for each cycle, and users' threads take
 * it to write straight to the link, which saves a message the hand-off. Users' code never runs under it.
 */
public final class ClientAgent implements PollingLoop.DutyCycle, RecordHandler {
    private static final int WINDOW = 4 * 1024 * 1024;

    /** The longest that a message waits in a part-filled frame when its source blocks in the middle of a run. */
    private static final long DEFERRAL_NS = TimeUnit.MILLISECONDS.toNanos(1);

    final Executor workers;
    final Channel channel;
    final Outbox outbox;
    final Inbox inbox;
    final long incarnation;

    private final ReentrantLock lock = new SpinningLock();
    private final Fabrics fabrics;
    private final Connection connection;
    private final CompletableFuture<Void> connected = new CompletableFuture<>();
    private final ArrayDeque<MonoSink<List<Peer>>> peerQueries = new ArrayDeque<>();
    private volatile int maxMessageLength;
    private @Nullable WeftException refusal;
    private boolean done;
    private boolean deferred;
    private boolean watchingDeferred;
    private long watchEndNs;
    private long lastTickNs;

    /**
     * Starts to connect.
     *
     * @throws dev.weft.fabric.FabricException if the URL can never work
     */
    public ClientAgent(
            WeftOptions options, FabricUrl url, long incarnation, Fabrics fabrics, NanoClock clock, Executor workers) {
        this.incarnation = incarnation;
        this.fabrics = fabrics;
        this.workers = workers;
        long quarter = options.memoryBudgetBytes() / 4;
        var intake = new Intake(
                (int) Math.min(WINDOW, quarter / 4),
                new MemoryPool(quarter),
                new MemoryPool(2 * quarter),
                Wire.MAX_MESSAGE_LENGTH);
        channel = new Channel(1, Session.Kind.CLIENT, intake, clock, this);
        outbox = new Outbox(channel, clock, workers, quarter, options.publishTimeout());
        inbox = new Inbox(channel.control(), intake);
        connection = new Connection(
                new Identity(Role.CLIENT, incarnation, options.name(), Wire.MAX_MESSAGE_LENGTH), (link, broker) -> {
                    maxMessageLength = broker.maxMessageLength();
                    return channel.session();
                });
        connection.dialled(fabrics.connect(url, connection));
        lastTickNs = clock.nanoTime();
        watchEndNs = lastTickNs;
    }

    /** Completes, under the lock, when the broker has taken or refused the connection. */
    public CompletableFuture<Void> connected() {
        return connected;
    }

    @Override
    public int doWork(long nowNs) {
        if (done) {
            return 0;
        }
        int work = fabrics.poll(nowNs);
        if (nowNs - lastTickNs >= Wire.TICK_NS) {
            inbox.tick(Wire.fairElapsedNs(lastTickNs, nowNs));
            lastTickNs = nowNs;
            if (connection.isJoined()) {
                channel.tick(nowNs);
            }
            outbox.expire(nowNs);
        }
        inbox.signalArrivals();
        work += outbox.drain();
        if (nowNs - watchEndNs >= 0) {
            watchingDeferred = deferred;
            watchEndNs = deferred ? nowNs + DEFERRAL_NS : nowNs;
            deferred = false;
        }
        if (!deferred || !outbox.isEmpty()) {
            work += channel.doWork();
        }
        String closeReason = connection.closeReason();
        if (closeReason != null) {
            end(connected.isDone() ? lostBroker(closeReason) : new WeftException(Reason.CANNOT_CONNECT, closeReason));
        } else if (connection.isJoined() && !connected.isDone()) {
            connected.complete(null);
        }
        return work;
    }

    @Override
    public long idleLimitNs(long nowNs) {
        return watchingDeferred ? watchEndNs - nowNs : lastTickNs + Wire.TICK_NS - nowNs;
    }

    @Override
    public boolean isDone() {
        return done;
    }

    @Override
    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        inbox.onMessage(message, largePayload);
    }

    @Override
    public void onHold(long holdId, int permit, byte[] pattern) {
        outbox.holds.place(holdId, permit, pattern);
    }

    @Override
    public void onRelease(long holdId) {
        outbox.holds.release(holdId);
    }

    @Override
    public void onSynced(long token) {
        outbox.flushes.onSynced(token);
    }

    @Override
    public void onGoodbye(boolean complete) {
        // What publishers were told is on its way goes ahead of our answer, upon which the broker closes the link.
        WeftException cause = lostBroker("It stopped.");
        refusal = cause;
        inbox.failAll(cause);
        outbox.failAll(cause);
        channel.control().goodbye(true);
    }

    @Override
    public void onSubscribed(int subscriptionId) {
        inbox.onSubscribed(subscriptionId);
    }

    @Override
    public void onNotice(int subscriptionId, Trouble trouble, String detail) {
        inbox.onNotice(subscriptionId, trouble, detail);
    }

    @Override
    public void onPeerList(List<PeerEntry> entries) {
        MonoSink<List<Peer>> query = peerQueries.poll();
        if (query == null) {
            throw new ProtocolException("a list of peers came unasked");
        }
        workers.execute(() -> query.success(entries.stream()
                .map(peer -> new Peer(peer.name(), peer.fabric(), peer.address(), Duration.ofNanos(peer.roundTripNs())))
                .toList()));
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
        WeftException cause;
        lock.lock();
        try {
            cause = refusal();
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

    /** Sends what the caller has written, and leaves to the polling thread whatever cannot go now. */
    void sendNow() {
        if (!done) {
            deferred = false;
            channel.doWork();
            if (channel.session().hasUnsent() || outbox.hasTransfers() || connection.closeReason() != null) {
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

    void listPeers(MonoSink<List<Peer>> sink) {
        peerQueries.add(sink);
        channel.control().listPeers();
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
            inbox.completeAll();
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
        inbox.failAll(cause);
        outbox.failAll(cause);
        peerQueries.forEach(query -> workers.execute(() -> query.error(cause)));
        peerQueries.clear();
        channel.session().end("The client left.");
        fabrics.poller().wake();
    }

    private static WeftException lostBroker(String how) {
        String sentence = how.endsWith(".") ? how : how + ".";
        return new WeftException(
                Reason.DISCONNECTED, "Lost the broker. " + sentence + " Connect again once it is reachable.");
    }
}

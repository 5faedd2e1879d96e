package dev.weft.client.internal.loop;

import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.Poller;
import dev.weft.protocol.Wire;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * Who may run when. One lock guards the whole client, the fabric included. The polling thread holds it for each cycle, and users' threads take
 * it to write straight to the link, which saves a message the hand-off. Users' code never runs under it.
 */
public abstract class EventLoop {
    public final WeftOptions options;
    public final NanoClock clock;
    public final Executor workers;

    /** Runs subscribers, responders and the callbacks of requests. */
    public final Executor handlers;

    public final SpinningLock lock = new SpinningLock();

    protected final @Nullable InlineTasks inline;
    protected volatile int maxMessageLength = Wire.MAX_MESSAGE_LENGTH;

    /** Why nothing new can start. */
    protected @Nullable WeftException refusal;

    private final Poller poller;

    protected EventLoop(WeftOptions options, Poller poller, NanoClock clock, Executor workers) {
        this.options = options;
        this.poller = poller;
        this.clock = clock;
        this.workers = workers;
        inline = options.hasInlineHandlers() ? new InlineTasks(poller, workers) : null;
        handlers = inline == null ? workers : inline;
    }

    /** Makes a change under the lock, and sends what it wrote. */
    public final void change(Runnable change) {
        lock.lock();
        try {
            change.run();
            sendNow();
        } finally {
            lock.unlock();
        }
    }

    public final <T> T read(Supplier<T> reading) {
        lock.lock();
        try {
            return reading.get();
        } finally {
            lock.unlock();
        }
    }

    /** Starts something new under the lock and returns true, or else tells the sink why that is no longer possible. */
    public final boolean begin(MonoSink<?> sink, Runnable start) {
        return begin(sink, false, start);
    }

    /** Likewise, for what may have to go on while the client closes. */
    public final boolean begin(MonoSink<?> sink, boolean isForStoring, Runnable start) {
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

    /** That of the latest broker. */
    public final int maxMessageLength() {
        return maxMessageLength;
    }

    /** Has the polling thread run a cycle. */
    public final void wake() {
        poller.wake();
    }

    /** Why nothing new can start, or null while it can. Needs the lock, like all the methods below. */
    public final @Nullable WeftException refusal() {
        // A copy, since Reactor adds to the exceptions that pass through it.
        return refusal == null ? null : new WeftException(refusal.reason(), refusal.getMessage(), refusal.getCause());
    }

    /** Whether calls that store messages may be made. A client that closes must still get its copies to their streams. */
    public abstract boolean mayStore();

    public abstract boolean isConnected();

    /** Sends what the caller has written, and leaves to the polling thread whatever cannot go now. */
    public abstract void sendNow();

    /**
     * Leaves what the caller has written in its frame, for the messages that are about to follow. In case they do not,
     * the polling thread sends it: at once the first time, and each millisecond while this keeps being called.
     */
    public abstract void sendSoon();
}

package dev.weft.fabric;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The one place where a thread that polls several fabrics sleeps. Fabrics register their channels here, or call {@link
 * #wake} from a thread of their own.
 *
 * <p>{@link #sleep} and {@link #wake} touch no fabric, so the owner can sleep without holding its lock.
 */
public final class Poller implements AutoCloseable {
    private static final long QUIET_CHECK_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Selector selector;
    private final ArrayDeque<SelectionKey> ready = new ArrayDeque<>();
    private final Consumer<SelectionKey> collect = ready::add;
    private volatile boolean sleeping;
    private volatile boolean wakeRequested;
    private boolean checkRequested;
    private long lastCheckNs;

    /** Acts on a channel that is ready, or that was ready a moment ago. */
    @FunctionalInterface
    public interface ChannelHandler {
        /** Notes the readiness for the next {@link Fabric#poll}, or acts on it without calling any link's handler. */
        void onReady(SelectionKey key);
    }

    /** For an owner of fabrics. An adapter is given one, and makes none. */
    public Poller() {
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new FabricException("Cannot open a selector: " + e.getMessage() + ". Raise 'ulimit -n'.", e);
        }
    }

    /** Watches a non-blocking channel until it is closed. */
    public SelectionKey register(SelectableChannel channel, int operations, ChannelHandler handler)
            throws ClosedChannelException {
        return channel.register(selector, operations, handler);
    }

    /**
     * Makes the next {@link #dispatch} ask the kernel. A busy owner otherwise asks once a millisecond, which is enough
     * for doorbells and newcomers but not for data, so a fabric whose channels carry data calls this in every poll.
     */
    public void checkNextCycle() {
        checkRequested = true;
    }

    /** Calls the handlers of the channels that are ready. The owner does this before it polls the fabrics. */
    public void dispatch(long nowNs) {
        if (ready.isEmpty() && (checkRequested || nowNs - lastCheckNs >= QUIET_CHECK_INTERVAL_NS || lastCheckNs == 0)) {
            try {
                selector.selectNow(collect);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            lastCheckNs = nowNs;
        }
        checkRequested = false;
        for (SelectionKey key = ready.poll(); key != null; key = ready.poll()) {
            if (key.isValid()) {
                ((ChannelHandler) key.attachment()).onReady(key);
            }
        }
    }

    /** Blocks until a channel is ready, {@link #wake} is called or the time, rounded up to a millisecond, is over. */
    public void sleep(long timeoutNs) {
        sleeping = true;
        try {
            if (!wakeRequested) {
                selector.select(collect, TimeUnit.NANOSECONDS.toMillis(timeoutNs - 1) + 1);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            sleeping = false;
            wakeRequested = false;
        }
    }

    /** Ends the present sleep, or else the next one. Safe from any thread, and cheap while the owner is awake. */
    public void wake() {
        if (!wakeRequested) {
            wakeRequested = true;
            if (sleeping) {
                selector.wakeup();
            }
        }
    }

    @Override
    public void close() {
        try {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

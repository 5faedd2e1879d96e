package dev.weft.test;

import dev.weft.broker.Broker;
import dev.weft.client.WeftException;
import dev.weft.streams.StoreException;
import dev.weft.streams.StoreSettings;
import dev.weft.streams.StreamStore;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One run of a broker's store of streams. It starts when a client first asks for a stream, so that other tests pay nothing. */
final class LazyStore implements AutoCloseable {
    private final Broker broker;
    private final Scratch scratch;
    private final @Nullable Path data;
    private final AtomicBoolean isSummoned = new AtomicBoolean();
    private final Thread starter = new Thread(this::startOrLog, "weft-embedded-store");
    private volatile boolean isSettled;
    private @Nullable StreamStore store;

    /** Without a directory of the caller's, the streams lie in the scratch one. */
    private LazyStore(Broker broker, Scratch scratch, @Nullable Path data) {
        this.broker = broker;
        this.scratch = scratch;
        this.data = data;
    }

    /** Streams that may exist already are opened now, since they capture plain messages too. */
    static LazyStore of(Broker broker, Scratch scratch, @Nullable Path data) {
        var lazy = new LazyStore(broker, scratch, data);
        if (data != null || scratch.exists()) {
            lazy.start();
        } else {
            broker.expectStore(lazy::summon);
        }
        return lazy;
    }

    @Override
    public synchronized void close() {
        isSettled = true;
        if (store != null) {
            store.close();
        }
    }

    private boolean summon() {
        if (isSettled) {
            return false;
        }
        if (isSummoned.compareAndSet(false, true)) {
            starter.start();
        }
        return true;
    }

    private void startOrLog() {
        try {
            start();
        } catch (WeftException e) {
            System.getLogger(EmbeddedBroker.class.getName()).log(System.Logger.Level.ERROR, e.getMessage());
        }
    }

    private synchronized void start() {
        try {
            if (!isSettled) {
                Path own = scratch.directory();
                store = StreamStore.start(
                        broker, StoreSettings.of(data == null ? own.resolve("data") : data, own.resolve("buffers")));
            }
        } catch (StoreException e) {
            throw new WeftException(WeftException.Reason.STORAGE, e.getMessage(), e);
        } finally {
            isSettled = true;
        }
    }
}

package dev.weft.streams.cluster;

import java.io.IOException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Lets the member's thread sleep until a datagram comes or another thread rings. */
final class Doorbell implements AutoCloseable {
    private final Selector selector;
    private volatile @Nullable Thread sleeper;
    private volatile boolean selecting;
    private volatile boolean rung;

    Doorbell() throws IOException {
        selector = Selector.open();
    }

    void watch(DatagramChannel socket) throws IOException {
        socket.register(selector, SelectionKey.OP_READ);
    }

    void ring() {
        rung = true;
        if (selecting) {
            selector.wakeup();
        } else {
            LockSupport.unpark(sleeper);
        }
    }

    /** A sleep of under a millisecond is not ended by a datagram. */
    void sleep(long ns) throws IOException {
        long ms = TimeUnit.NANOSECONDS.toMillis(ns);
        sleeper = Thread.currentThread();
        selecting = ms > 0;
        if (!rung && ms > 0) {
            selector.select(key -> {}, ms);
        } else if (!rung) {
            LockSupport.parkNanos(ns);
        }
        selecting = false;
        rung = false;
    }

    @Override
    public void close() throws IOException {
        selector.close();
    }
}

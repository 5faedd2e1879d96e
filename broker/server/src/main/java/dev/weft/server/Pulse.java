package dev.weft.server;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/** Notices a broker's thread that is stuck in one cycle, by a call that can only be answered between two. */
final class Pulse implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final long LIMIT_NS = TimeUnit.SECONDS.toNanos(30);

    private final NanoClock clock;
    private final Thread thread;
    private volatile long askedNs;
    private volatile boolean waiting;

    /** The call is made from a thread of its own, so that a probe never waits for it. */
    Pulse(Runnable call, NanoClock clock) {
        this.clock = clock;
        this.thread = Thread.ofPlatform().daemon().name("weft-pulse").unstarted(() -> run(call));
        thread.start();
    }

    boolean isLost() {
        return waiting && clock.nanoTime() - askedNs > LIMIT_NS;
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run(Runnable call) {
        try {
            while (true) {
                askedNs = clock.nanoTime();
                waiting = true;
                call.run();
                waiting = false;
                Thread.sleep(INTERVAL);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

package dev.weft.protocol.tls;

import dev.weft.fabric.Poller;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Bounds a fabric's handshakes, and owns the thread that does their arithmetic and reads the certificate files. */
final class Handshakes implements AutoCloseable {
    /** Of accepted links, at a time. The owner bounds those that it dials, which strangers must not crowd out. */
    static final int MAX_ACCEPTED = 256;

    private static final int RELOAD_SECONDS = 5;
    private static final int CLOSE_SECONDS = 2;

    private final ScheduledThreadPoolExecutor worker = new ScheduledThreadPoolExecutor(1, task -> {
        var thread = new Thread(task, "weft-tls");
        thread.setDaemon(true);
        return thread;
    });
    private final TlsDirectory directory;
    private final Poller poller;
    private int accepted;

    @SuppressWarnings("FutureReturnValueIgnored") // a reload reports its own failure
    Handshakes(TlsDirectory directory, Poller poller) {
        this.directory = directory;
        this.poller = poller;
        worker.setRemoveOnCancelPolicy(true);
        // Each handshake reloads too. This is so that a bad file is told of before a link needs it.
        worker.scheduleWithFixedDelay(directory::reload, 0, RELOAD_SECONDS, TimeUnit.SECONDS);
    }

    /** Returns null if there are too many. */
    @Nullable
    Handshake begin(boolean dials, String remote) {
        if (!dials && accepted == MAX_ACCEPTED) {
            return null;
        }
        accepted += dials ? 0 : 1;
        return new Handshake(dials, new Negotiation(dials, remote, directory), worker, poller);
    }

    void end(Handshake handshake) {
        handshake.cancel();
        accepted -= handshake.dials ? 0 : 1;
    }

    @Override
    public void close() {
        // An interrupt would fail a reload in the midst of its reading, and that would be logged.
        worker.shutdown();
        try {
            worker.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

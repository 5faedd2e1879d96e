package dev.weft.protocol.tls;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Gives a fabric's handshakes their turns, and owns the thread that does their arithmetic and reads the certificate
 * files. A crowd waits in a queue, where each costs only its first message, so that those who have begun finish in time.
 */
final class Handshakes implements AutoCloseable {
    /** Of accepted links, at a time. The owner bounds those that it dials, which strangers must not crowd out. */
    static final int MAX_ACCEPTED = 256;

    private static final int CLOSE_SECONDS = 2;

    private final ScheduledThreadPoolExecutor worker = new ScheduledThreadPoolExecutor(1, task -> {
        var thread = new Thread(task, "weft-tls");
        thread.setDaemon(true);
        return thread;
    });
    private final Set<Handshake> queue = new LinkedHashSet<>();
    private final TlsDirectory directory;
    private final CertificateWatch watch;
    private int running;

    @SuppressWarnings("FutureReturnValueIgnored") // a reload reports its own failure
    Handshakes(TlsDirectory directory) {
        this.directory = directory;
        watch = new CertificateWatch(directory);
        worker.setRemoveOnCancelPolicy(true);

        worker.scheduleWithFixedDelay(watch::review, 0, TlsDirectory.RELOAD_SECONDS, TimeUnit.SECONDS);
    }

    Handshake begin(boolean dials, String remote, Runnable onProgress) {
        return new Handshake(dials, new Negotiation(dials, remote, directory), worker, onProgress);
    }

    CertificateWatch watch() {
        return watch;
    }

    boolean areOfBroker() {
        return directory.isBroker();
    }

    /** Is called when bytes arrive, so that a silent link takes nobody's turn. */
    void requestTurn(Handshake handshake) {
        if (handshake.turn() == Handshake.Turn.NOT_ASKED) {
            handshake.onQueued();
            queue.add(handshake);
            grantTurn();
        }
    }

    void end(Handshake handshake) {
        handshake.cancel();
        queue.remove(handshake);
        if (handshake.turn() == Handshake.Turn.GRANTED) {
            running--;
            grantTurn();
        }
    }

    private void grantTurn() {
        if (running < MAX_ACCEPTED && !queue.isEmpty()) {
            Handshake next = queue.iterator().next();
            queue.remove(next);
            running++;
            next.onGranted();
        }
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

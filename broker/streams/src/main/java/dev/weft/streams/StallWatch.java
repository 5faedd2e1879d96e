package dev.weft.streams;

import dev.weft.protocol.store.StorePort;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A storage broker whose disk holds the store's thread cannot say that it serves no more. This says it instead, so that requests go to the others. */
final class StallWatch implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(StallWatch.class.getName());
    private static final long PAUSE_MS = 500;
    private static final long STUCK_S = 5;

    private final StoreThread store;
    private final StorePort port;
    private final Thread thread = new Thread(this::run, "weft-stall-watch");

    StallWatch(StoreThread store, StorePort port) {
        this.store = store;
        this.port = port;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        try {
            while (true) {
                Thread.sleep(PAUSE_MS);
                CompletableFuture<Boolean> answer = store.ask(() -> true);
                try {
                    answer.get(STUCK_S, TimeUnit.SECONDS);
                } catch (TimeoutException e) {
                    LOG.log(
                            Level.WARNING,
                            "The store has stood still for 5 s, and takes no requests until it goes on. Check the disk and the load.");
                    port.setAway(true);
                    answer.get();
                    // Behind whatever it has been told meanwhile, such as that it no longer leads.
                    store.loop.execute(() -> port.setAway(false));
                }
            }
        } catch (InterruptedException | ExecutionException e) {
            LOG.log(Level.DEBUG, "The store has stopped.", e);
        }
    }
}

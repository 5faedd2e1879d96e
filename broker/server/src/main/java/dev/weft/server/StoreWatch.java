package dev.weft.server;

import dev.weft.streams.StoreStatus;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.agrona.concurrent.NanoClock;

/** Asks a store for its status from a thread of its own, so that neither a scrape nor a probe waits for a disk. */
final class StoreWatch implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(StoreWatch.class.getName());
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final long STALE_NS = TimeUnit.SECONDS.toNanos(10);

    private final NanoClock clock;
    private final Thread thread;
    private volatile Answer latest;

    private record Answer(Optional<StoreStatus> status, long atNs) {}

    StoreWatch(Supplier<CompletionStage<StoreStatus>> store, NanoClock clock) {
        this.clock = clock;
        latest = new Answer(Optional.empty(), clock.nanoTime());
        thread = Thread.ofPlatform().daemon().name("weft-store-watch").unstarted(() -> run(store));
        thread.start();
    }

    /** Empty before the first answer, and once the last is so old that another broker may have taken the lead. */
    Optional<StoreStatus> status() {
        Answer answer = latest;
        return clock.nanoTime() - answer.atNs > STALE_NS ? Optional.empty() : answer.status;
    }

    /** Since its last answer. */
    long silentNs() {
        long answeredNs = latest.atNs;
        return clock.nanoTime() - answeredNs;
    }

    /** Whether it answers and, if it is a replica, could stand in for any other. */
    boolean isSound() {
        return status().filter(status -> status.replica() == null || hasCaughtUp(status.replica()))
                .isPresent();
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    /** A member becomes a follower only once its log has reached the leader's. */
    private static boolean hasCaughtUp(StoreStatus.Replica replica) {
        return (replica.role().equals("leader") || replica.role().equals("follower")) && replica.missingMessages() == 0;
    }

    private void run(Supplier<CompletionStage<StoreStatus>> store) {
        try {
            while (true) {
                try {
                    latest = new Answer(
                            Optional.of(store.get().toCompletableFuture().get()), clock.nanoTime());
                } catch (ExecutionException e) {
                    LOG.log(System.Logger.Level.DEBUG, "The store has no status.", e);
                }
                Thread.sleep(INTERVAL);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

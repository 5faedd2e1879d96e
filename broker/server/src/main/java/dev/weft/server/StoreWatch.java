package dev.weft.server;

import dev.weft.streams.StoreStatus;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.agrona.concurrent.NanoClock;

/** Asks a store for its status from a thread of its own, so that no scrape, probe or report waits for a disk. */
final class StoreWatch implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(StoreWatch.class.getName());
    private static final long LEAST_PAUSE_MS = 500;
    private static final long LONGEST_PAUSE_MS = 4000;

    private static final long STALE_NS = TimeUnit.SECONDS.toNanos(10);

    private final NanoClock clock;
    private final Thread thread;
    private volatile Answer latest;

    private record Answer(Optional<StoreStatus> status, long atNs) {}

    StoreWatch(Supplier<CompletionStage<StoreStatus>> store, Consumer<StoreStatus> listener, NanoClock clock) {
        this.clock = clock;
        latest = new Answer(Optional.empty(), clock.nanoTime());
        thread = Thread.ofPlatform().daemon().name("weft-store-watch").unstarted(() -> run(store, listener));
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

    /** An answer takes the store's thread for as long as a look at each stream and consumer, so with thousands it is asked less often. */
    private static long pauseMsAfter(StoreStatus status) {
        long items = status.streams().stream()
                .mapToLong(stream -> 1L + stream.consumers().size())
                .sum();
        return Math.clamp(items / 4, LEAST_PAUSE_MS, LONGEST_PAUSE_MS);
    }

    private void run(Supplier<CompletionStage<StoreStatus>> store, Consumer<StoreStatus> listener) {
        try {
            while (true) {
                long pauseMs = LEAST_PAUSE_MS;
                try {
                    StoreStatus status = store.get().toCompletableFuture().get();
                    latest = new Answer(Optional.of(status), clock.nanoTime());
                    listener.accept(status);
                    pauseMs = pauseMsAfter(status);
                } catch (ExecutionException e) {
                    LOG.log(System.Logger.Level.DEBUG, "The store has no status.", e);
                }
                Thread.sleep(pauseMs);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

package dev.weft.spring.internal.transaction;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.fabric.Text;
import dev.weft.spring.internal.transaction.OutboxMover.Outcome;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;
import reactor.core.publisher.Sinks;

/** The thread that empties the outbox while the application runs. */
public final class OutboxRelay implements SmartLifecycle {
    private static final Log LOG = LogFactory.getLog(Weft.class);

    /** How often it looks for what other instances have left, and tries again after a failure. */
    private static final long POLL_MS = 1000;

    private static final long WATCH_MS = 20;
    private static final long LAST_MESSAGES_MS = 5000;

    private final Weft weft;
    private final OutboxTable table;
    private final int phase;
    private volatile @Nullable Run run;

    /** From a start to its stop. */
    private final class Run implements Runnable {
        final Semaphore news = new Semaphore(0);
        final Sinks.Empty<Void> giveUp = Sinks.empty();
        final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
        volatile boolean isStopping;
        volatile boolean hasGivenUp;

        private final OutboxMover mover = new OutboxMover(weft, table);
        private @Nullable String trouble;

        @Override
        public void run() {
            try {
                while (!hasGivenUp && turn()) {
                    news.drainPermits();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                ended.complete(null);
            }
        }

        /** Returns whether to go on. */
        private boolean turn() throws InterruptedException {
            boolean isLast = isStopping;
            try {
                Outcome outcome = mover.step(giveUp.asMono());
                if (trouble != null && weft.isConnected()) {
                    trouble = null;
                    LOG.info("The outbox is sending again.");
                }
                if (outcome == Outcome.WATCHING) {
                    Thread.sleep(WATCH_MS);
                } else if (outcome == Outcome.IDLE && !isStopping) {
                    news.tryAcquire(POLL_MS, TimeUnit.MILLISECONDS);
                }
                return !isLast || outcome != Outcome.IDLE;
            } catch (RuntimeException | Error e) {
                if (isStopping) {
                    return false;
                }
                report(e);
                Thread.sleep(POLL_MS);
                return true;
            }
        }

        private void report(Throwable failure) {
            String why = Text.printable(
                    failure instanceof WeftException
                            ? String.valueOf(failure.getMessage())
                            : NestedExceptionUtils.getMostSpecificCause(failure).toString());
            if (!why.equals(trouble)) {
                trouble = why;
                LOG.error("The outbox cannot send, and keeps its messages until it can. " + why);
            }
        }
    }

    /** It must stop before the client does, whose phase this is. */
    public OutboxRelay(Weft weft, OutboxTable table, int clientPhase) {
        this.weft = weft;
        this.table = table;
        phase = clientPhase + 1;
    }

    @Override
    public void start() {
        var started = new Run();
        run = started;
        var thread = new Thread(started, "weft-outbox");
        thread.setDaemon(true);
        thread.start();
    }

    /** Goes on for a moment, so that a service which ends after its last commit has sent that too. */
    @Override
    public void stop() {
        Run ending = run;
        run = null;
        if (ending != null) {
            ending.isStopping = true;
            ending.news.release();
            ending.ended
                    .completeOnTimeout(null, LAST_MESSAGES_MS, TimeUnit.MILLISECONDS)
                    .join();
            ending.hasGivenUp = true;
            ending.giveUp.tryEmitEmpty().orThrow();
        }
    }

    @Override
    public boolean isRunning() {
        return run != null;
    }

    @Override
    public int getPhase() {
        return phase;
    }

    void wake() {
        Run current = run;
        if (current != null && current.news.availablePermits() == 0) {
            current.news.release();
        }
    }
}

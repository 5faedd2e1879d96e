package dev.weft.client.internal.publish;

import dev.weft.client.WeftException;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * Asks the broker for checkpoints, and runs the open flushes. Each of those waits until the messages before it have left, and then until
 * every live broker that wants them has them. Every method needs the client's lock.
 */
public final class Flushes {
    private final Executor workers;
    private final ArrayDeque<Flush> behindMessages = new ArrayDeque<>();
    private final ArrayDeque<Flush> syncing = new ArrayDeque<>();

    // Tokens of checkpoints.
    private long asked;
    private long synced;

    private boolean hasSentSince;
    private @Nullable WeftException untoldLoss;

    /** The mark is first the ticket of the last message to wait for, and then the token of the checkpoint. */
    private record Flush(long mark, MonoSink<Void> sink) {}

    Flushes(Executor workers) {
        this.workers = workers;
    }

    public boolean isAllSynced() {
        return !hasSentSince && synced == asked;
    }

    public boolean hasUntoldLoss() {
        return untoldLoss != null;
    }

    long asked() {
        return asked;
    }

    long synced() {
        return synced;
    }

    /** Whether anything has been sent since the last checkpoint. */
    boolean hasSentSince() {
        return hasSentSince;
    }

    boolean areBehindMessages() {
        return !behindMessages.isEmpty();
    }

    void onSending() {
        hasSentSince = true;
    }

    long nextCheckpoint() {
        hasSentSince = false;
        return ++asked;
    }

    void add(long ticket, MonoSink<Void> sink) {
        behindMessages.add(new Flush(ticket, sink));
        tellLoss();
    }

    public void cancel(MonoSink<Void> sink) {
        behindMessages.removeIf(flush -> flush.sink().equals(sink));
    }

    /** Fails the next flush, for a message whose sender may never look at its failure. */
    void onLost(WeftException cause) {
        untoldLoss = cause;
        tellLoss();
    }

    /** Fails the flushes that wait for a message which has just failed. */
    void onFailed(long ticket, WeftException cause) {
        while (!behindMessages.isEmpty() && behindMessages.getLast().mark() >= ticket) {
            Flush flush = behindMessages.removeLast();
            workers.execute(() -> flush.sink().error(cause));
        }
    }

    boolean isAnyDueBefore(long oldestWaitingTicket) {
        return !behindMessages.isEmpty() && behindMessages.element().mark() < oldestWaitingTicket;
    }

    /** The last checkpoint covers them. */
    void onSentBefore(long oldestWaitingTicket) {
        while (isAnyDueBefore(oldestWaitingTicket)) {
            syncing.add(new Flush(asked, behindMessages.remove().sink()));
        }
        onSynced(synced);
    }

    void onSynced(long token) {
        synced = Math.max(synced, Math.min(token, asked));
        while (!syncing.isEmpty() && syncing.element().mark() <= synced) {
            workers.execute(syncing.remove().sink()::success);
        }
    }

    /** The flushes now wait for what is sent again, which has no ticket. */
    void onBreak() {
        while (!syncing.isEmpty()) {
            behindMessages.addFirst(new Flush(0, syncing.removeLast().sink()));
        }
        hasSentSince = false;
        synced = asked;
    }

    void failAll(WeftException cause) {
        syncing.addAll(behindMessages);
        behindMessages.clear();
        syncing.forEach(flush -> workers.execute(() -> flush.sink().error(cause)));
        syncing.clear();
    }

    private void tellLoss() {
        if (untoldLoss != null && !(syncing.isEmpty() && behindMessages.isEmpty())) {
            failAll(untoldLoss);
            untoldLoss = null;
        }
    }
}

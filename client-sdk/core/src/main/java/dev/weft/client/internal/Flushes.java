package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.protocol.ControlWriter;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import reactor.core.publisher.MonoSink;

/** Open flushes. Each waits until the messages before it have left, and then for the broker's answer to a sync. */
final class Flushes {
    private final ControlWriter control;
    private final Executor workers;
    private final ArrayDeque<Flush> behindMessages = new ArrayDeque<>();
    private final ArrayDeque<Flush> syncing = new ArrayDeque<>();
    private long confirmedTicket;

    /** The ticket is that of the last message to wait for, and is also the sync's token. */
    private record Flush(long ticket, MonoSink<Void> sink) {}

    Flushes(ControlWriter control, Executor workers) {
        this.control = control;
        this.workers = workers;
    }

    /** The broker has every message up to this one, except those that failed. */
    long confirmedTicket() {
        return confirmedTicket;
    }

    boolean areBehindMessages() {
        return !behindMessages.isEmpty();
    }

    void add(long ticket, MonoSink<Void> sink) {
        behindMessages.add(new Flush(ticket, sink));
    }

    void cancel(MonoSink<Void> sink) {
        behindMessages.removeIf(flush -> flush.sink().equals(sink));
    }

    /** Fails the flushes that wait for a message which has just failed. */
    void onFailed(long ticket, WeftException cause) {
        while (!behindMessages.isEmpty() && behindMessages.getLast().ticket() >= ticket) {
            Flush flush = behindMessages.removeLast();
            workers.execute(() -> flush.sink().error(cause));
        }
    }

    void onSentBefore(long oldestWaitingTicket) {
        while (!behindMessages.isEmpty() && behindMessages.element().ticket() < oldestWaitingTicket) {
            Flush flush = behindMessages.remove();
            control.sync(flush.ticket());
            syncing.add(flush);
        }
    }

    void onSynced(long token) {
        confirmedTicket = token;
        Flush flush = syncing.poll();
        if (flush != null) {
            workers.execute(flush.sink()::success);
        }
    }

    void failAll(WeftException cause) {
        syncing.addAll(behindMessages);
        behindMessages.clear();
        syncing.forEach(flush -> workers.execute(() -> flush.sink().error(cause)));
        syncing.clear();
    }
}

package dev.weft.broker.internal.session;

import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Transfer;
import java.util.ArrayDeque;
import java.util.Objects;

/** The large messages of one subject or call that are under way from a send queue, and what waits behind them. */
final class TransferQueue {
    final ArrayDeque<QueuedMessage> waiting = new ArrayDeque<>();

    // One transfer for each message that is offered, the oldest first.
    private final ArrayDeque<QueuedMessage> offered = new ArrayDeque<>();
    private final ArrayDeque<Transfer> transfers = new ArrayDeque<>();

    private final ArrayDeque<Transfer> spares = new ArrayDeque<>();

    boolean isEmpty() {
        return offered.isEmpty() && waiting.isEmpty();
    }

    boolean hasTransfers() {
        return !transfers.isEmpty();
    }

    QueuedMessage first() {
        return hasTransfers() ? offered.element() : waiting.element();
    }

    /** How much of the first message is in the session. */
    int sent() {
        return hasTransfers() ? transfers.element().sent() : 0;
    }

    boolean isFirstDone() {
        return hasTransfers() && transfers.element().isDone();
    }

    /** Whether the next message need not wait for the transfers ahead of it. The receiver keeps only one series in order. */
    boolean mayFollow(QueuedMessage next, Outbound outbound) {
        return !hasTransfers()
                || (next.largePayload != null
                        && next.kind == offered.getLast().kind
                        && next.isInSeriesWith(offered.getLast())
                        && outbound.hasRoomBehind(transfers.getLast()));
    }

    /** Offers the first message that waits, which is a large one. */
    Transfer offerNext(Outbound outbound, long target) {
        QueuedMessage message = waiting.remove();
        Transfer transfer = spares.isEmpty() ? new Transfer() : spares.removeLast();
        transfer.carry(Objects.requireNonNull(message.largePayload));
        outbound.offer(message.record, message.length, transfer, transfers.peekLast(), target, message.publishedNs);
        offered.add(message);
        transfers.add(transfer);
        return transfer;
    }

    /** Withdraws the transfers that are not done, and returns the credit that they took. */
    long withdraw(Outbound outbound) {
        long credit = 0;
        var messages = offered.iterator();
        for (Transfer transfer : transfers) {
            QueuedMessage message = messages.next();
            credit += transfer.isDone() ? 0 : message.weight();
            outbound.withdraw(transfer);
        }
        return credit;
    }

    /** Removes the first message, whose transfer, if it has one, is done or withdrawn. */
    QueuedMessage remove() {
        if (!hasTransfers()) {
            return waiting.remove();
        }
        spares.add(transfers.remove());
        return offered.remove();
    }
}

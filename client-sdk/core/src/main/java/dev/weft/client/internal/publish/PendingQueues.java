package dev.weft.client.internal.publish;

import dev.weft.client.internal.message.Topic;
import dev.weft.protocol.Body;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The messages that wait to be sent: a queue for each subject or call that has any. Every method needs the client's lock. */
final class PendingQueues {
    private final Map<Object, Series> bySeries = new LinkedHashMap<>();

    /** The others wait for credit, and cost a cycle nothing. */
    private final ArrayDeque<Series> ready = new ArrayDeque<>();

    /** The messages that must stay in order. To run it makes it ready. */
    final class Series implements Runnable {
        final ArrayDeque<PendingMessage> messages = new ArrayDeque<>(2);

        private final Object key;
        private boolean isReady;

        private Series(Object key) {
            this.key = key;
        }

        @Override
        public void run() {
            if (!isReady && !messages.isEmpty()) {
                isReady = true;
                ready.add(this);
            }
        }
    }

    /** Sends from the queues in turn. */
    interface Server {
        /** Whether any turn could be of use now. */
        boolean canSend();

        /** Returns how many have left the series. */
        int serve(ArrayDeque<PendingMessage> messages);

        /** If the message has to wait for credit, returns true, and runs the action when there may be some. */
        boolean awaitCredit(PendingMessage next, Runnable action);
    }

    boolean isEmpty() {
        return bySeries.isEmpty();
    }

    /** Whether any waits for something else than credit. */
    boolean hasReady() {
        return !ready.isEmpty();
    }

    /** How many subjects and calls have a message waiting. */
    int count() {
        return bySeries.size();
    }

    boolean has(Topic topic) {
        return !bySeries.isEmpty() && bySeries.containsKey(topic.series());
    }

    Stream<PendingMessage> all() {
        return bySeries.values().stream().flatMap(series -> series.messages.stream());
    }

    /** The next message of each queue. */
    List<PendingMessage> firsts() {
        return bySeries.values().stream()
                .map(series -> series.messages.element())
                .toList();
    }

    long oldestTicket() {
        long oldest = Long.MAX_VALUE;
        for (Series series : bySeries.values()) {
            oldest = Math.min(oldest, series.messages.element().ticket);
        }
        return oldest;
    }

    /** Returns whether it is the first of its queue. */
    boolean add(PendingMessage message) {
        Series series = bySeries.computeIfAbsent(message.topic.series(), Series::new);
        series.messages.add(message);
        boolean isFirst = series.messages.size() == 1;
        if (isFirst) {
            series.run();
        }
        return isFirst;
    }

    /** For a message that has been sent before, or that nobody has published, and so has no ticket. */
    PendingMessage putAhead(Topic topic, Body payload, PendingMessage.Sender sender) {
        var message = new PendingMessage(topic, payload, sender, 0, 0);
        Series series = bySeries.computeIfAbsent(topic.series(), Series::new);
        series.messages.addFirst(message);
        series.run();
        return message;
    }

    /** Among those that are on their way in chunks; or the highest there can be. */
    long lowestNumberUnderWay() {
        long lowest = Long.MAX_VALUE;
        for (Series series : ready) {
            PendingMessage first = series.messages.peek();
            lowest = first == null || first.number == 0 ? lowest : Math.min(lowest, first.number);
        }
        return lowest;
    }

    boolean remove(PendingMessage message) {
        Series series = bySeries.get(message.topic.series());
        boolean removed = series != null && series.messages.remove(message);
        if (series != null && series.messages.isEmpty()) {
            bySeries.remove(series.key);
        }
        return removed;
    }

    List<PendingMessage> removeIf(Predicate<PendingMessage> which) {
        List<PendingMessage> removed = all().filter(which).toList();
        bySeries.values().forEach(series -> series.messages.removeIf(which));
        bySeries.values().removeIf(series -> series.messages.isEmpty());
        return removed;
    }

    /** The single publishes that are past their deadline, and have not begun to leave. */
    List<PendingMessage> overdue(long nowNs) {
        var overdue = new ArrayList<PendingMessage>();
        for (Series series : bySeries.values()) {
            for (PendingMessage message : series.messages) {
                if (message.sender.isSingle() && nowNs - message.deadlineNs < 0) {
                    break;
                }
                if (message.sender.isSingle() && (message.transfer == null || message.transfer.sent() == 0)) {
                    overdue.add(message);
                }
            }
        }
        return overdue;
    }

    /** For a new session, whose credit is another. */
    void makeAllReady() {
        bySeries.values().forEach(Series::run);
    }

    /** Gives each ready queue a turn, and returns the sum of their work. One that was served waits behind the others, for credit too. */
    int serve(Server server) {
        int work = 0;
        for (int left = ready.size(); left > 0 && server.canSend(); left--) {
            // It stays listed during its turn, in which a checkpoint may look at it.
            Series series = ready.element();
            int done = server.serve(series.messages);
            work += done;
            ready.remove();
            series.isReady = false;
            PendingMessage next = series.messages.peek();
            if (next == null) {
                bySeries.remove(series.key, series);
            } else if (done > 0 || !server.awaitCredit(next, series)) {
                series.run();
            }
        }
        return work;
    }
}

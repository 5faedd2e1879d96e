package dev.weft.client.internal;

import dev.weft.protocol.Body;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** The messages that wait to be sent: a queue for each subject or call that has any. Every method needs the client's lock. */
final class Queues {
    private final Map<Object, ArrayDeque<Waiting>> bySeries = new LinkedHashMap<>();
    private final List<Object> served = new ArrayList<>();

    boolean isEmpty() {
        return bySeries.isEmpty();
    }

    /** How many subjects and calls have a message waiting. */
    int count() {
        return bySeries.size();
    }

    boolean has(Topic topic) {
        return !bySeries.isEmpty() && bySeries.containsKey(topic.series);
    }

    Stream<Waiting> all() {
        return bySeries.values().stream().flatMap(ArrayDeque::stream);
    }

    /** The next message of each queue. */
    List<Waiting> firsts() {
        return bySeries.values().stream().map(ArrayDeque::element).toList();
    }

    long oldestTicket() {
        long oldest = Long.MAX_VALUE;
        for (ArrayDeque<Waiting> queue : bySeries.values()) {
            oldest = Math.min(oldest, queue.element().ticket);
        }
        return oldest;
    }

    /** Returns whether it is the first of its queue. */
    boolean add(Waiting message) {
        ArrayDeque<Waiting> queue = queueOf(message.topic);
        queue.add(message);
        return queue.size() == 1;
    }

    /** For a message that has been sent before, or that nobody has published, and so has no ticket. */
    Waiting putAhead(Topic topic, Body payload, Waiting.Sender sender) {
        var message = new Waiting(topic, payload, sender, 0, 0);
        queueOf(topic).addFirst(message);
        return message;
    }

    /** Or the highest there can be. */
    long lowestNumberOfFirsts() {
        long lowest = Long.MAX_VALUE;
        for (ArrayDeque<Waiting> queue : bySeries.values()) {
            Waiting first = queue.peek();
            lowest = first == null || first.number == 0 ? lowest : Math.min(lowest, first.number);
        }
        return lowest;
    }

    boolean remove(Waiting message) {
        ArrayDeque<Waiting> queue = bySeries.get(message.topic.series);
        boolean removed = queue != null && queue.remove(message);
        if (queue != null && queue.isEmpty()) {
            bySeries.remove(message.topic.series);
        }
        return removed;
    }

    List<Waiting> removeIf(Predicate<Waiting> which) {
        List<Waiting> removed = all().filter(which).toList();
        bySeries.values().forEach(queue -> queue.removeIf(which));
        bySeries.values().removeIf(ArrayDeque::isEmpty);
        return removed;
    }

    /** The single publishes that are past their deadline, and have not begun to leave. */
    List<Waiting> overdue(long nowNs) {
        var overdue = new ArrayList<Waiting>();
        for (ArrayDeque<Waiting> queue : bySeries.values()) {
            for (Waiting message : queue) {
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

    /** Gives each queue a turn, and returns the sum of their work. One that was served goes to the back. */
    int serve(ToIntFunction<ArrayDeque<Waiting>> turn) {
        int work = 0;
        for (Iterator<ArrayDeque<Waiting>> each = bySeries.values().iterator(); each.hasNext(); ) {
            ArrayDeque<Waiting> queue = each.next();
            int done = turn.applyAsInt(queue);
            work += done;
            if (queue.isEmpty()) {
                each.remove();
            } else if (done > 0) {
                served.add(queue.element().topic.series);
            }
        }
        served.forEach(series -> bySeries.put(series, bySeries.remove(series)));
        served.clear();
        return work;
    }

    private ArrayDeque<Waiting> queueOf(Topic topic) {
        return bySeries.computeIfAbsent(topic.series, series -> new ArrayDeque<>());
    }
}

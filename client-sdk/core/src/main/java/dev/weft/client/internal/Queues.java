package dev.weft.client.internal;

import dev.weft.protocol.Body;
import dev.weft.protocol.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    /** For a message that has no ticket, and that nobody waits for. */
    void putAhead(Topic topic, Body payload) {
        queueOf(topic).addFirst(new Waiting(topic, payload, Waiting.Sender.NOBODY, 0, 0));
    }

    boolean remove(Waiting message) {
        ArrayDeque<Waiting> queue = bySeries.get(message.topic.series);
        boolean removed = queue != null && queue.remove(message);
        if (queue != null && queue.isEmpty()) {
            bySeries.remove(message.topic.series);
        }
        return removed;
    }

    List<Waiting> removeCalls() {
        List<Waiting> ofCalls =
                all().filter(message -> Envelope.isDirect(message.topic.kind)).toList();
        bySeries.keySet().removeIf(CallKey.class::isInstance);
        return ofCalls;
    }

    List<Waiting> removeAll() {
        List<Waiting> removed = all().toList();
        bySeries.clear();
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

package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Text;
import dev.weft.protocol.Channel;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.Outbound;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * The client's way out. A message that is held, has no room or is large waits in a lane for its subject, which keeps that
 * subject in order and lets the others pass. Every method needs the client's lock.
 */
final class Outbox {
    private static final long SAMPLE_INTERVAL_NS = TimeUnit.MICROSECONDS.toNanos(100);

    final HeldPatterns holds = new HeldPatterns();
    final Flushes flushes;
    final Set<Feed> feeds = new LinkedHashSet<>();

    private final Outbound outbound;
    private final NanoClock clock;
    private final MemoryPool singles;
    private final Duration timeout;
    private final Map<String, ArrayDeque<Waiting>> lanes = new LinkedHashMap<>();
    private final List<String> served = new ArrayList<>();
    private long lastTicket;
    private long lastSampleNs;
    private int transfers;

    Outbox(Channel channel, NanoClock clock, Executor workers, long maxSinglesBytes, Duration timeout) {
        this.outbound = channel.outbound();
        this.clock = clock;
        this.timeout = timeout;
        singles = new MemoryPool(maxSinglesBytes);
        flushes = new Flushes(channel.control(), workers);
        lastSampleNs = clock.nanoTime() - SAMPLE_INTERVAL_NS;
    }

    /** The time now, if it is time for another latency sample; otherwise zero. */
    long sample() {
        long nowNs = clock.nanoTime();
        if (nowNs - lastSampleNs < SAMPLE_INTERVAL_NS) {
            return 0;
        }
        lastSampleNs = nowNs;
        return nowNs;
    }

    boolean trySend(Topic topic, byte[] payload, long publishedNs) {
        if (topic.isLarge(payload)
                || !outbound.hasRoom()
                || (!lanes.isEmpty() && lanes.containsKey(topic.name))
                || !holds.tryPass(topic, topic.cost(payload))) {
            return false;
        }
        lastTicket++;
        outbound.send(topic.envelope, payload, publishedNs);
        return true;
    }

    /** Puts a message in its lane. Returns null if the sender was told that too much is waiting. */
    @Nullable
    Waiting enqueue(Topic topic, byte[] payload, long publishedNs, Waiting.Sender sender) {
        if (sender.isSingle() && !singles.tryTake(topic.cost(payload))) {
            sender.onFailed(new WeftException(
                    Reason.HELD,
                    "%d bytes already wait to be published, so the message to %s was not sent. Wait for earlier publishes, or publish a Flux."
                            .formatted(singles.used(), Text.quoted(topic.name))));
            return null;
        }
        var message = new Waiting(topic, payload, sender, ++lastTicket, publishedNs);
        if (sender.isSingle()) {
            message.deadlineNs = clock.nanoTime() + timeout.toNanos();
        }
        ArrayDeque<Waiting> lane = lanes.computeIfAbsent(topic.name, name -> new ArrayDeque<>());
        lane.add(message);
        if (lane.size() == 1 && topic.isLarge(payload)) {
            tryOffer(message);
        }
        return message;
    }

    /** Takes a message back, unless it has left. */
    void withdraw(Waiting message) {
        ArrayDeque<Waiting> lane = lanes.get(message.topic.name);
        if (lane != null && !hasLeft(message) && lane.remove(message)) {
            forget(message);
            if (lane.isEmpty()) {
                lanes.remove(message.topic.name);
            }
        }
    }

    void flush(MonoSink<Void> sink) {
        flushes.add(lastTicket, sink);
        advanceFlushes();
    }

    /** Whether the broker is known to have every message that did not fail. */
    boolean isConfirmed() {
        return flushes.confirmedTicket() == lastTicket;
    }

    boolean isEmpty() {
        return lanes.isEmpty();
    }

    boolean hasTransfers() {
        return transfers > 0;
    }

    long lastTicket() {
        return lastTicket;
    }

    /** The cost of what still waits of the messages up to this one. */
    long waitingUpTo(long ticket) {
        return lanes.values().stream()
                .flatMap(ArrayDeque::stream)
                .filter(message -> message.ticket <= ticket)
                .mapToLong(message ->
                        message.topic.cost(message.payload) - (message.transfer == null ? 0 : message.transfer.sent()))
                .sum();
    }

    /** Sends what can go now, and returns how much did. A lane that was served goes to the back. */
    int drain() {
        int work = 0;
        if (!lanes.isEmpty() && (outbound.hasRoom() || transfers > 0)) {
            for (Iterator<ArrayDeque<Waiting>> each = lanes.values().iterator(); each.hasNext(); ) {
                ArrayDeque<Waiting> lane = each.next();
                int done = drain(lane);
                work += done;
                if (lane.isEmpty()) {
                    each.remove();
                } else if (done > 0) {
                    served.add(lane.element().topic.name);
                }
            }
            served.forEach(name -> lanes.put(name, lanes.remove(name)));
            served.clear();
        }
        advanceFlushes();
        return work;
    }

    /** Fails the single publishes that have waited too long to start. */
    void expire(long nowNs) {
        if (singles.used() == 0) {
            return;
        }
        var overdue = new ArrayList<Waiting>();
        for (ArrayDeque<Waiting> lane : lanes.values()) {
            for (Waiting message : lane) {
                if (message.sender.isSingle() && nowNs - message.deadlineNs < 0) {
                    break;
                }
                if (message.sender.isSingle() && (message.transfer == null || message.transfer.sent() == 0)) {
                    overdue.add(message);
                }
            }
        }
        for (Waiting message : overdue) {
            withdraw(message);
            var cause = new WeftException(
                    Reason.HELD,
                    "The message to %s was held for %d ms by a slow subscriber or a full broker, and was not sent. Try again, or raise the publish timeout."
                            .formatted(Text.quoted(message.topic.name), timeout.toMillis()));
            message.sender.onFailed(cause);
            flushes.onFailed(message.ticket, cause);
        }
    }

    /** Takes nothing more from any Flux. What they have emitted is still sent. */
    void stopFeeds(WeftException cause) {
        List.copyOf(feeds).forEach(feed -> feed.stop(cause));
    }

    void failAll(WeftException cause) {
        stopFeeds(cause);
        lanes.values().forEach(lane -> lane.forEach(message -> message.sender.onFailed(cause)));
        lanes.clear();
        flushes.failAll(cause);
    }

    private int drain(ArrayDeque<Waiting> lane) {
        int work = 0;
        for (Waiting next = lane.peek(); next != null; next = lane.peek()) {
            if (!next.topic.isLarge(next.payload)) {
                if (!outbound.hasRoom() || !holds.tryPass(next.topic, next.topic.cost(next.payload))) {
                    break;
                }
                outbound.send(next.topic.envelope, next.payload, next.publishedNs);
            } else if (!hasLeft(next)) {
                return next.transfer == null && tryOffer(next) ? work + 1 : work;
            }
            forget(lane.remove());
            next.sender.onSent();
            work++;
        }
        return work;
    }

    private boolean tryOffer(Waiting message) {
        Topic topic = message.topic;
        if (!outbound.hasRoomForTransfer() || !holds.tryPass(topic, topic.cost(message.payload))) {
            return false;
        }
        message.transfer =
                outbound.offer(topic.envelope, topic.envelope.length, message.payload, 0, message.publishedNs);
        transfers++;
        return true;
    }

    private void forget(Waiting message) {
        if (message.sender.isSingle()) {
            singles.give(message.topic.cost(message.payload));
        }
        if (message.transfer != null) {
            outbound.withdraw(message.transfer);
            transfers--;
        }
    }

    private void advanceFlushes() {
        if (flushes.areBehindMessages()) {
            long oldestTicket = Long.MAX_VALUE;
            for (ArrayDeque<Waiting> lane : lanes.values()) {
                oldestTicket = Math.min(oldestTicket, lane.element().ticket);
            }
            flushes.onSentBefore(oldestTicket);
        }
    }

    private static boolean hasLeft(Waiting message) {
        return message.transfer != null && message.transfer.isDone();
    }
}

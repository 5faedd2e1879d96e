package dev.weft.client.internal.stream;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends durable messages. One batch for each subject is on its way at a time, and what comes meanwhile makes the next. That keeps
 * the order, and lets the store know a repeat by the batch's number alone.
 */
final class Producer {
    /** The reply to so many fits the smallest max-message that a store allows. */
    static final int MAX_BATCH_MESSAGES = 4096;

    private static final int MAX_BATCH_BYTES = 1024 * 1024;
    static final int MAX_SUBJECT_LENGTH = Subjects.MAX_LENGTH - StreamSubjects.PUT.length();

    private final Calls calls;
    private final long maxWaitingBytes;
    private final Map<String, Series> bySubject = new HashMap<>();

    /** Ids are used again, since a store remembers only so many. */
    private final ArrayDeque<Series> idle = new ArrayDeque<>();

    private long waitingBytes;

    /** Hears of its messages in order. Only {@link #signal} may run users' code, so that none delays the next batch. */
    interface Listener {
        void onStored(long sequence);

        void onFailed(Throwable error);

        void signal();

        /** Whether its messages that have not left should stay. */
        boolean hasGivenUp();

        /** Whether its messages are {@link CapturedPublishes}. Those share no batch with durable ones. */
        default boolean isCopy() {
            return false;
        }
    }

    private record Entry(Batch.Item item, Listener listener, long sinceNs) {}

    private static final class Series {
        final long id = ThreadLocalRandom.current().nextLong() | 1;
        final ArrayDeque<Entry> waiting = new ArrayDeque<>();
        long number;
    }

    Producer(Calls calls, long maxWaitingBytes) {
        this.calls = calls;
        this.maxWaitingBytes = maxWaitingBytes;
    }

    static void requireSubject(String subject) {
        try {
            byte[] bytes = Subjects.requireSubject(subject);
            if (bytes.length > MAX_SUBJECT_LENGTH || StreamSubjects.isReserved(bytes, bytes.length)) {
                throw new IllegalArgumentException(
                        "No stream can capture " + Text.quoted(subject) + ". Choose a subject of up to "
                                + MAX_SUBJECT_LENGTH + " bytes that does not begin with " + StreamSubjects.PREFIX);
            }
        } catch (IllegalArgumentException e) {
            throw new WeftException(Reason.BAD_SUBJECT, e.getMessage());
        }
    }

    /** Throws a {@link WeftException} if the message is too large. */
    Batch.Item prepare(Payload payload) {
        return Batch.Item.of(payload, calls.weft.maxMessageBytes());
    }

    /** Throws a {@link WeftException} if this message would be too much, for a sender who has no limit of its own. */
    synchronized void requireRoom(Batch.Item item) {
        if (waitingBytes > 0 && waitingBytes + item.size() > maxWaitingBytes) {
            throw new WeftException(
                    Reason.HELD,
                    waitingBytes
                            + " bytes already wait to be stored, so the message was not sent. Wait for earlier ones, or use publishAll.");
        }
    }

    synchronized int busySubjects() {
        return bySubject.size();
    }

    /** A copy comes under the client's lock, so a worker sends it. */
    void add(String subject, Batch.Item item, Listener listener) {
        Series started = enqueue(subject, new Entry(item, listener, System.nanoTime()));
        if (started != null && listener.isCopy()) {
            calls.workers.execute(() -> sendNext(subject, started));
        } else if (started != null) {
            sendNext(subject, started);
        }
    }

    /** Returns the subject's series if it was idle. */
    private synchronized @Nullable Series enqueue(String subject, Entry entry) {
        Series started = null;
        Series series = bySubject.get(subject);
        if (series == null) {
            started = idle.isEmpty() ? new Series() : idle.removeLast();
            series = started;
            bySubject.put(subject, series);
        }
        series.waiting.add(entry);
        waitingBytes += entry.item.size();
        return started;
    }

    private void sendNext(String subject, Series series) {
        List<Entry> batch = takeBatch(subject, series);
        if (batch.isEmpty()) {
            return;
        }
        Payload request = Payload.of(Batch.encode(
                series.id, ++series.number, batch.stream().map(Entry::item).toList()));
        boolean areCopies = batch.get(0).listener.isCopy();
        calls.ask(
                        new Calls.Target(areCopies ? Calls.Target.COPY : "subject", subject),
                        StreamSubjects.PUT + subject,
                        areCopies ? request.withHeader(Batch.COPIES, "") : request)
                .map(reply -> sequences(reply, batch.size()))
                .subscribe(
                        sequences -> settle(subject, series, batch, listener -> listener.onStored(sequences.get())),
                        error -> settle(
                                subject,
                                series,
                                withOverdue(batch, series, error),
                                listener -> listener.onFailed(error)));
    }

    /** Those that have waited as long behind a batch that timed out fail with it, or each further batch would wait that long again. */
    private synchronized List<Entry> withOverdue(List<Entry> batch, Series series, Throwable error) {
        var failed = new ArrayList<>(batch);
        boolean isTimeout = error instanceof WeftException weft && weft.reason() == Reason.TIMEOUT;
        long limitNs = System.nanoTime() - calls.timeout.toNanos();
        while (isTimeout && !series.waiting.isEmpty() && series.waiting.element().sinceNs - limitNs < 0) {
            waitingBytes -= series.waiting.element().item.size();
            failed.add(series.waiting.remove());
        }
        return failed;
    }

    private void settle(String subject, Series series, List<Entry> batch, Consumer<Listener> outcome) {
        batch.forEach(entry -> outcome.accept(entry.listener));
        sendNext(subject, series);
        batch.stream().map(Entry::listener).distinct().forEach(Listener::signal);
    }

    private synchronized List<Entry> takeBatch(String subject, Series series) {
        var batch = new ArrayList<Entry>();
        long room = Math.min(MAX_BATCH_BYTES, calls.weft.maxMessageBytes() - Batch.HEADER_LENGTH);
        for (Entry next = series.waiting.peek(); next != null; next = series.waiting.peek()) {
            if (!batch.isEmpty()
                    && (batch.size() == MAX_BATCH_MESSAGES
                            || next.item.size() > room
                            || next.listener.isCopy() != batch.get(0).listener.isCopy())) {
                break;
            }
            waitingBytes -= series.waiting.remove().item.size();
            if (!next.listener.hasGivenUp()) {
                batch.add(next);
                room -= next.item.size();
            }
        }
        if (batch.isEmpty()) {
            bySubject.remove(subject);
            idle.add(series);
        }
        return batch;
    }

    private static LongBuffer sequences(Message reply, int count) {
        if (reply.payload().length != count * Long.BYTES) {
            throw new WeftException(
                    Reason.RESPONDER_FAILED,
                    "The answer is not a store's. Let nobody else serve " + StreamSubjects.PREFIX + ">.");
        }
        return Batch.littleEndian(reply.payload()).asLongBuffer();
    }
}

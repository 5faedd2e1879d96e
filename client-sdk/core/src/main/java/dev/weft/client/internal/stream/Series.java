package dev.weft.client.internal.stream;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.loop.Tasks;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The numbered batches of one producer id, many of which may be on their way. The store takes them only in order, and knows a repeat by its
 * number. After a failure that may pass, all that are open are sent again. Its state is guarded by the producer.
 */
final class Series {
    /** So that a batch fits one frame, and needs no offer. */
    private static final int FULL_BYTES = BlockWriter.FULL_LENGTH;

    private static final int MAX_OPEN_BYTES = 2 << 20;

    /** While so many are on their way, the next waits until it is full. */
    private static final int MAX_OPEN_BEFORE_FILLING = 8;

    final long stream;
    boolean isScattered;

    private final Producer producer;
    private final Calls calls;
    private final long id = ThreadLocalRandom.current().nextLong() | 1;
    private final ArrayDeque<Producer.Entry> waiting = new ArrayDeque<>();
    private final ArrayDeque<Batch> open = new ArrayDeque<>();
    private final Runnable sendOnWorker = this::sendOnWorker;
    private long lastNumber;
    private long waitingBytes;
    private long openBytes;

    /** Counts the times that it has begun to send its open batches again. Answers from earlier ones are passed over. */
    private long round;

    private long failingSinceNs;
    private boolean isFailing;
    private boolean isPaused;
    private boolean isSending;
    private boolean isTelling;
    private boolean isScheduled;
    private boolean hasUnsent;

    /** Whether its last batch had one message, as it has when the sender waits for each. */
    private boolean isQuiet = true;

    /** The stream is zero if it is for one subject. */
    Series(Producer producer, long stream) {
        this.producer = producer;
        this.stream = stream;
        calls = producer.calls;
    }

    /** Needs the lock. Returns whether the caller should {@link #send}. If a worker does that instead, what follows at once shares the batch. */
    boolean add(Producer.Entry entry) {
        waiting.add(entry);
        waitingBytes += entry.item().size();
        if (!entry.listener().isCopy()
                && !isSending
                && (waitingBytes >= FULL_BYTES ? hasRoom() : open.isEmpty() && isQuiet && !isScheduled)) {
            return true;
        }
        if (!isScheduled
                && !isSending
                && (waitingBytes >= FULL_BYTES ? hasRoom() : open.size() < MAX_OPEN_BEFORE_FILLING)) {
            isScheduled = true;
            calls.workers.execute(sendOnWorker);
        }
        return false;
    }

    /** Sends all that may go, unless another thread is at it. */
    void send() {
        for (boolean isMine = false; ; isMine = true) {
            Batch batch;
            int openBefore;
            long ofRound;
            synchronized (producer) {
                if (isSending && !isMine) {
                    return;
                }
                batch = isPaused ? null : nextToSend();
                isSending = batch != null;
                if (batch == null) {
                    return;
                }
                batch.isSent = true;
                openBefore = (int) (batch.number - open.element().number);
                ofRound = round;
            }
            calls.once(
                            StreamSubjects.PUT + batch.route.subject,
                            batch.encode(id, openBefore, calls.weft.maxMessageBytes()))
                    .subscribe(
                            reply -> onAnswer(batch, ofRound, reply.payload(), null),
                            error -> onAnswer(batch, ofRound, null, error));
        }
    }

    private void sendOnWorker() {
        synchronized (producer) {
            isScheduled = false;
        }
        send();
    }

    private boolean hasRoom() {
        return open.size() < PutBatch.MAX_OPEN && openBytes < MAX_OPEN_BYTES && !isPaused;
    }

    private @Nullable Batch nextToSend() {
        if (hasUnsent) {
            Batch unsent =
                    open.stream().filter(batch -> !batch.isSent).findFirst().orElse(null);
            hasUnsent = unsent != null;
            if (unsent != null) {
                return unsent;
            }
        }
        return hasRoom() && (waitingBytes >= FULL_BYTES || open.size() < MAX_OPEN_BEFORE_FILLING) ? gather() : null;
    }

    /** All open batches have one subject, so that nothing on their way lets one pass another. A message that fills a request needs its own. */
    private @Nullable Batch gather() {
        var entries = new ArrayList<Producer.Entry>();
        Producer.Route route = open.isEmpty() ? null : open.element().route;
        long length = PutBatch.HEADER_LENGTH;
        for (Producer.Entry next = waiting.peek(); next != null; next = waiting.peek()) {
            boolean isOther = route != null && !route.equals(next.route());
            long longer = length + next.item().size() + (isOther ? next.route().bytes.length : 0);
            if (entries.isEmpty()
                    ? isOther && longer > calls.weft.maxMessageBytes()
                    : longer > FULL_BYTES
                            || next.listener().isCopy()
                                    != entries.get(0).listener().isCopy()) {
                break;
            }
            waitingBytes -= waiting.remove().item().size();
            if (next.listener().hasGivenUp()) {
                producer.onEnded(next);
            } else {
                route = route == null ? next.route() : route;
                entries.add(next);
                length = longer;
            }
        }
        if (route == null || entries.isEmpty()) {
            return null;
        }
        var batch = new Batch(++lastNumber, route, entries, (int) length);
        isQuiet = entries.size() == 1 && open.isEmpty();
        openBytes += length;
        open.add(batch);
        return batch;
    }

    private void onAnswer(Batch batch, long ofRound, byte @Nullable [] results, @Nullable Throwable error) {
        synchronized (producer) {
            if (results != null && results.length == batch.entries.size() * Long.BYTES) {
                batch.results = results;
            } else if (ofRound == round) {
                batch.failure = error != null
                        ? error
                        : new WeftException(
                                Reason.RESPONDER_FAILED,
                                "The answer is not a store's. Let nobody else serve " + StreamSubjects.PREFIX + ">.");
            }
        }
        tell(List.of());
    }

    /** Tells of the oldest batches that have their answers, after those that have failed for good. Only one thread is at it, which keeps the order. */
    private void tell(List<Batch> failed) {
        var told = new ArrayList<>(failed);
        failed.forEach(Batch::tell);
        Batch failing = null;
        for (boolean isMine = !failed.isEmpty(); ; isMine = true) {
            Batch oldest;
            synchronized (producer) {
                if (isTelling && !isMine) {
                    return;
                }
                oldest = open.peek();
                if (oldest == null || oldest.results == null) {
                    failing = oldest == null || oldest.failure == null ? null : pause(oldest);
                    isTelling = failing != null;
                    break;
                }
                isTelling = true;
                isFailing = false;
                end(open.remove());
            }
            oldest.tell();
            told.add(oldest);
        }
        if (failing != null) {
            calls.beforeRetry(failing.target(), Objects.requireNonNull(failing.failure), true, failingSinceNs)
                    .subscribe(ready -> sendAgain(), this::failAll);
        }
        send();
        Producer.Listener last = null;
        for (Batch batch : told) {
            for (Producer.Entry entry : batch.entries) {
                if (!entry.listener().equals(last)) {
                    last = entry.listener();
                    Tasks.run(last::signal); // What one subscriber throws must not keep the others waiting.
                }
            }
        }
    }

    /** Nobody is told anything until it is known how this goes on. */
    private Batch pause(Batch oldest) {
        failingSinceNs = isFailing ? failingSinceNs : System.nanoTime();
        isFailing = true;
        isPaused = true;
        round++;
        return oldest;
    }

    private void sendAgain() {
        synchronized (producer) {
            for (Batch batch : open) {
                batch.isSent = batch.results != null;
                batch.failure = null;
            }
            hasUnsent = true;
            isPaused = false;
            isTelling = false;
        }
        tell(List.of());
    }

    /** Those that have waited as long behind a batch that timed out fail with it, or each further batch would wait that long again. */
    private void failAll(Throwable error) {
        var failed = new ArrayList<Batch>();
        Set<Series> heirs = Set.of();
        synchronized (producer) {
            if (stream != 0
                    && Calls.is(error, Reason.NO_STREAM)
                    && open.stream().allMatch(batch -> batch.results == null)) {
                isScattered = true;
                heirs = producer.scatter(
                        this,
                        Stream.concat(open.stream().flatMap(batch -> batch.entries.stream()), waiting.stream())
                                .toList());
                waiting.clear();
                waitingBytes = 0;
            } else {
                failed.addAll(open);
                var overdue = new ArrayList<Producer.Entry>();
                while (Calls.is(error, Reason.TIMEOUT)
                        && !waiting.isEmpty()
                        && System.nanoTime() - waiting.element().sinceNs() > calls.timeout.toNanos()) {
                    waitingBytes -= waiting.element().item().size();
                    overdue.add(waiting.remove());
                }
                failed.add(new Batch(0, open.element().route, overdue, 0));
                failed.forEach(batch -> batch.failure = error);
                failed.forEach(this::end);
            }
            open.clear();
            openBytes = 0;
            isFailing = false;
            isPaused = false;
            isTelling = !failed.isEmpty();
        }
        heirs.forEach(Series::send);
        tell(failed);
    }

    private void end(Batch batch) {
        openBytes -= batch.length;
        batch.entries.forEach(producer::onEnded);
    }
}

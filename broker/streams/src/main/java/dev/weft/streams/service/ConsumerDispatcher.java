package dev.weft.streams.service;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.internal.stream.Chunks;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.internal.stream.Replies;
import dev.weft.client.internal.stream.Verdict;
import dev.weft.streams.storage.Command;
import dev.weft.streams.storage.Cursor;
import dev.weft.streams.storage.StoredStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Shares one consumer's messages among its members, in the order in which they ask, and saves its {@link AckTracker}. */
final class ConsumerDispatcher {
    private static final System.Logger LOG = System.getLogger(ConsumerDispatcher.class.getName());
    private static final long LONGEST_WAIT_MS = TimeUnit.DAYS.toMillis(1);

    final AckTracker acks;

    private final Context context;
    private final StoredStream stream;
    private final Journal journal;
    private final String name;
    private final ArrayDeque<PendingPull> pulls = new ArrayDeque<>();
    private List<Loop.Answer> awaitingSave = new ArrayList<>();
    private @Nullable Cursor cursor;
    private @Nullable Future<?> timer;
    private boolean isChanged;
    private boolean isSaving;
    private boolean isNew;
    private boolean isClosed;

    private record PendingPull(Loop.Answer answer, int count, long ackWaitMs) {}

    ConsumerDispatcher(Context context, StoredStream stream, Journal journal, String name, AckTracker acks) {
        this.context = context;
        this.stream = stream;
        this.journal = journal;
        this.name = name;
        this.acks = acks;
    }

    /** For a consumer that has just been made. */
    void begin() {
        isNew = true;
        save();
    }

    /** A request for no messages is answered with the ids, once the consumer is on disk. */
    void onTake(Fields request, Loop.Answer answer) {
        var pull = new PendingPull(
                answer,
                (int) Math.min(AckTracker.MAX_OUT, request.number("count")),
                clamped(request.number("ackWaitMs")));
        if (pull.count <= 0) {
            if (isNew) {
                endOnceSaved(answer);
            } else {
                answer.end(ids());
            }
            return;
        }
        pulls.add(pull);
        answer.sink().onCancel(() -> context.loop().run(() -> pulls.remove(pull)));
        dispatch();
    }

    void onVerdicts(ByteBuffer in, Loop.Answer answer) {
        long nowNs = System.nanoTime();
        while (in.hasRemaining()) {
            Verdict verdict = Verdict.of(in.get());
            long sequence = in.getLong();
            long dueNs = nowNs + TimeUnit.MILLISECONDS.toNanos(clamped(in.getInt()));
            if (sequence < stream.next()) {
                acks.judge(verdict, sequence, dueNs);
            }
        }
        endOnceSaved(answer);
        dispatch();
    }

    void dispatch() {
        for (PendingPull pull = pulls.peek(); pull != null && !isClosed; pull = pulls.peek()) {
            PendingPull first = pull;
            boolean[] isServed = {true};
            pull.answer.attempt(() -> isServed[0] = first.answer.sink().isCancelled() || serve(first));
            if (!isServed[0]) {
                break;
            }
            pulls.remove();
        }
        setTimer();
    }

    /** Deliveries alone are saved only now and then, since forgetting one merely repeats it. */
    void saveIfChanged() {
        if (isChanged) {
            save();
        }
    }

    void save() {
        isChanged = true;
        if (!isSaving && !isClosed) {
            isSaving = true;
            context.loop().run(this::beginSaving);
        }
    }

    void failTakers(WeftException error) {
        pulls.forEach(pull -> pull.answer.fail(error));
        pulls.clear();
    }

    void close() {
        isClosed = true;
        setTimer();
        pulls.forEach(pull -> awaitingSave.add(pull.answer));
        pulls.clear();
        awaitingSave.forEach(answer -> answer.fail(Loop.notNow("The consumer has gone.")));
        awaitingSave.clear();
    }

    private boolean serve(PendingPull pull) throws IOException {
        stream.syncUnlessLogged();
        long before = acks.next();
        var delivery =
                new DeliveryBatch(acks, stream.spec().replicas() > 1, pull.count, pull.ackWaitMs, System.nanoTime());
        Cursor from = cursor == null ? stream.read(before, false) : cursor;
        cursor = null;
        delivery.addDue(stream);
        cursor = from.next() == acks.next() && delivery.addNew(from) ? from : null;
        isChanged |= acks.next() != before || !delivery.isEmpty();
        if (delivery.isEmpty()) {
            return false;
        }
        pull.answer.sink().next(ids());
        if (delivery.gap != null) {
            LOG.log(Level.WARNING, "The consumer " + name + " has a gap. " + delivery.gap.detail());
            pull.answer.sink().next(Reader.replyOf(delivery.gap));
        } else {
            Chunks.of(delivery.blocks.finish(), context.replyBytes())
                    .forEach(chunk -> pull.answer.sink().next(chunk.withHeader(Replies.NEXT, "0")));
        }
        pull.answer.sink().complete();
        return true;
    }

    private Payload ids() {
        return new Fields()
                .put("id", stream.id)
                .put(Verdict.CONSUMER_ID, acks.id())
                .payload();
    }

    private void setTimer() {
        if (timer != null) {
            timer.cancel(false);
        }
        boolean hasNew = acks.next() < stream.next() && !acks.isFull();
        long delayNs =
                pulls.isEmpty() || isClosed ? Long.MAX_VALUE : hasNew ? 0 : acks.untilNextDueNs(System.nanoTime());
        timer = delayNs == Long.MAX_VALUE ? null : context.loop().timer(delayNs, this::dispatch);
    }

    private void endOnceSaved(Loop.Answer answer) {
        awaitingSave.add(answer);
        save();
    }

    private void beginSaving() {
        if (isClosed) {
            return;
        }
        List<Loop.Answer> answers = awaitingSave;
        awaitingSave = new ArrayList<>();
        isChanged = false;
        journal.submit(Command.consumer(stream.id, name, acks.encode()), failure -> {
            isSaving = false;
            isChanged |= failure != null;
            isNew &= failure != null;
            if (!awaitingSave.isEmpty()) {
                save();
            }
            answers.forEach(answer -> answer.end(failure == null ? ids() : Replies.of(failure)));
        });
    }

    private static long clamped(long timeMs) {
        return Math.max(0, Math.min(LONGEST_WAIT_MS, timeMs));
    }
}

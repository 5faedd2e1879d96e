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

/** Shares one consumer's messages among its members, in the order in which they ask, and saves its {@link Ledger}. */
final class Dealer {
    private static final System.Logger LOG = System.getLogger(Dealer.class.getName());
    private static final long LONGEST_WAIT_MS = TimeUnit.DAYS.toMillis(1);

    final Ledger ledger;

    private final Context context;
    private final StoredStream stream;
    private final Journal journal;
    private final String name;
    private final ArrayDeque<Taker> takers = new ArrayDeque<>();
    private List<Loop.Answer> awaitingSave = new ArrayList<>();
    private @Nullable Cursor cursor;
    private @Nullable Future<?> timer;
    private boolean isChanged;
    private boolean isSaving;
    private boolean isNew;
    private boolean isClosed;

    private record Taker(Loop.Answer answer, int count, long ackWaitMs) {}

    Dealer(Context context, StoredStream stream, Journal journal, String name, Ledger ledger) {
        this.context = context;
        this.stream = stream;
        this.journal = journal;
        this.name = name;
        this.ledger = ledger;
    }

    /** For a consumer that has just been made. */
    void begin() {
        isNew = true;
        save();
    }

    /** A request for no messages is answered with the ids, once the consumer is on disk. */
    void onTake(Fields request, Loop.Answer answer) {
        var taker = new Taker(
                answer, (int) Math.min(Ledger.MAX_OUT, request.number("count")), clamped(request.number("ackWaitMs")));
        if (taker.count <= 0) {
            if (isNew) {
                endOnceSaved(answer);
            } else {
                answer.end(ids());
            }
            return;
        }
        takers.add(taker);
        answer.sink().onCancel(() -> context.loop().run(() -> takers.remove(taker)));
        deal();
    }

    void onVerdicts(ByteBuffer in, Loop.Answer answer) {
        long nowNs = System.nanoTime();
        while (in.hasRemaining()) {
            Verdict verdict = Verdict.of(in.get());
            long sequence = in.getLong();
            long dueNs = nowNs + TimeUnit.MILLISECONDS.toNanos(clamped(in.getInt()));
            if (sequence < stream.next()) {
                ledger.judge(verdict, sequence, dueNs);
            }
        }
        endOnceSaved(answer);
        deal();
    }

    void deal() {
        for (Taker taker = takers.peek(); taker != null && !isClosed; taker = takers.peek()) {
            Taker first = taker;
            boolean[] isServed = {true};
            taker.answer.attempt(() -> isServed[0] = first.answer.sink().isCancelled() || serve(first));
            if (!isServed[0]) {
                break;
            }
            takers.remove();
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
        takers.forEach(taker -> taker.answer.fail(error));
        takers.clear();
    }

    void close() {
        isClosed = true;
        setTimer();
        takers.forEach(taker -> awaitingSave.add(taker.answer));
        takers.clear();
        awaitingSave.forEach(answer -> answer.fail(Loop.notNow("The consumer has gone.")));
        awaitingSave.clear();
    }

    private boolean serve(Taker taker) throws IOException {
        stream.syncUnlessLogged();
        long before = ledger.next();
        var hand = new Hand(ledger, stream.spec().replicas() > 1, taker.count, taker.ackWaitMs, System.nanoTime());
        Cursor from = cursor == null ? stream.read(before, false) : cursor;
        cursor = null;
        hand.addDue(stream);
        cursor = from.next() == ledger.next() && hand.addNew(from) ? from : null;
        isChanged |= ledger.next() != before || !hand.isEmpty();
        if (hand.isEmpty()) {
            return false;
        }
        taker.answer.sink().next(ids());
        if (hand.gap != null) {
            LOG.log(Level.WARNING, "The consumer " + name + " has a gap. " + hand.gap.detail());
            taker.answer.sink().next(Reader.replyOf(hand.gap));
        } else {
            Chunks.of(hand.blocks.finish(), context.replyBytes())
                    .forEach(chunk -> taker.answer.sink().next(chunk.withHeader(Replies.NEXT, "0")));
        }
        taker.answer.sink().complete();
        return true;
    }

    private Payload ids() {
        return new Fields()
                .put("id", stream.id)
                .put(Verdict.CONSUMER_ID, ledger.id())
                .payload();
    }

    private void setTimer() {
        if (timer != null) {
            timer.cancel(false);
        }
        boolean hasNew = ledger.next() < stream.next() && !ledger.isFull();
        long delayNs =
                takers.isEmpty() || isClosed ? Long.MAX_VALUE : hasNew ? 0 : ledger.untilNextDueNs(System.nanoTime());
        timer = delayNs == Long.MAX_VALUE ? null : context.loop().timer(delayNs, this::deal);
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
        journal.submit(Command.consumer(stream.id, name, ledger.encode()), failure -> {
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

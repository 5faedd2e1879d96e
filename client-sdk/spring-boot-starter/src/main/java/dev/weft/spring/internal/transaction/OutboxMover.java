package dev.weft.spring.internal.transaction;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Batches;
import dev.weft.fabric.Text;
import dev.weft.spring.internal.transaction.OutboxTable.Batch;
import dev.weft.spring.internal.transaction.OutboxTable.Refusal;
import dev.weft.spring.internal.transaction.OutboxTable.Row;
import dev.weft.spring.internal.transaction.OutboxTable.Waiting;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Moves the outbox's rows to their streams, one batch at a time. An instance first records a batch, with its own producer id and next number, in
 * place of the settled one before. From then on any instance may send it, any number of times and at any time, since its stream knows it by
 * those two. So there is no leader, and no clock that correctness rests on.
 */
final class OutboxMover {
    private static final Log LOG = LogFactory.getLog(Weft.class);
    private static final int MAX_MESSAGES = 512;
    private static final int MAX_BYTES = 1 << 20;

    /** More than a subject and the framing of its message take. */
    private static final int OVERHEAD = 300;

    private static final long TAKE_OVER_NS = Duration.ofSeconds(1).toNanos();
    private static final long FIRST_RETRY_MS = 1000;
    private static final int MAX_DOUBLINGS = 6;

    private final Weft weft;
    private final Batches batches;
    private final OutboxTable table;

    /** New for each process, so that a database which is restored or copied never makes a stream take new messages for old ones. */
    private final long producer = new SecureRandom().nextLong() | 1;

    private long number;
    private @Nullable Batch watched;
    private long watchedSinceNs;

    enum Outcome {
        MOVED,
        /** Another instance has a batch on its way, and will go on to the rows behind. */
        WATCHING,
        IDLE
    }

    OutboxMover(Weft weft, OutboxTable table) {
        this.weft = weft;
        this.table = table;
        batches = weft.streams().batches();
    }

    /** Settles the recorded batch, and records the next. It gives up waiting for a stream when the signal ends. */
    Outcome step(Mono<?> giveUp) {
        if (!weft.isConnected()) {
            return Outcome.IDLE;
        }
        Batch batch = table.batch();
        if (!batch.ids().isEmpty()) {
            if (batch.producer() != producer && !isOverdue(batch)) {
                return Outcome.WATCHING;
            }
            List<Row> rows = table.rows(batch.ids());
            // If some are gone, it was settled, and those that are left were refused.
            if (rows.size() == batch.ids().size()) {
                batches.store(
                                batch.producer(),
                                batch.number(),
                                rows.stream().map(Row::message).toList())
                        .or(giveUp.then(Mono.error(CancellationException::new)))
                        .blockOptional()
                        .ifPresent(refusals -> settle(rows, refusals));
            }
        }
        List<Long> next = choose(table.waiting(MAX_MESSAGES, System.currentTimeMillis()));
        if (!next.isEmpty() || !batch.ids().isEmpty()) {
            table.replace(batch, new Batch(producer, ++number, next));
        }
        return next.isEmpty() ? Outcome.IDLE : Outcome.MOVED;
    }

    private boolean isOverdue(Batch batch) {
        long nowNs = System.nanoTime();
        if (!batch.equals(watched)) {
            watched = batch;
            watchedSinceNs = nowNs;
        }
        return nowNs - watchedSinceNs > TAKE_OVER_NS;
    }

    /** The refused come first, so that their keys are held by the time that anybody can see the batch as settled. */
    private void settle(List<Row> rows, List<Optional<WeftException>> refusals) {
        var stored = new ArrayList<Long>();
        var refused = new LinkedHashMap<Refusal, List<Long>>();
        long nowMs = System.currentTimeMillis();
        for (int i = 0; i < rows.size(); i++) {
            if (refusals.get(i).filter(error -> error.reason() == Reason.HELD).isPresent()) {
                continue; // It was not tried, and goes in a later batch.
            }
            Row row = rows.get(i);
            long retryAtMs = nowMs + (FIRST_RETRY_MS << Math.min(row.refusals(), MAX_DOUBLINGS));
            refusals.get(i)
                    .map(error -> new Refusal(retryAtMs, Text.printable(String.valueOf(error.getMessage()))))
                    .map(refusal -> refused.computeIfAbsent(refusal, first -> new ArrayList<>()))
                    .orElse(stored)
                    .add(row.id());
        }
        refused.forEach(table::postpone);
        table.delete(stored);
        if (!refused.isEmpty()) {
            LOG.error("The outbox keeps "
                    + refused.values().stream().mapToInt(List::size).sum()
                    + " refused messages, and the later ones of their keys, and will try again. "
                    + refused.keySet().iterator().next().error());
        }
    }

    /** Those of the oldest one's stream. None may pass a message of its key that could turn out to be for the same stream. */
    private List<Long> choose(List<Waiting> waiting) {
        var chosen = new ArrayList<Long>();
        var heldKeys = new HashSet<Integer>();
        long stream = waiting.isEmpty() ? 0 : batches.streamOf(waiting.get(0).subject());
        long room = Math.min(MAX_BYTES, weft.maxMessageBytes());
        for (Waiting row : waiting) {
            long own = batches.streamOf(row.subject());
            if (!heldKeys.contains(row.keyHash())
                    && (row.subject().equals(waiting.get(0).subject()) || (own != 0 && own == stream))) {
                room -= row.bytes() + OVERHEAD;
                if (room < 0 && !chosen.isEmpty()) {
                    break;
                }
                chosen.add(row.id());
            } else if (own == 0 || stream == 0) {
                heldKeys.add(row.keyHash());
            }
        }
        return chosen;
    }
}

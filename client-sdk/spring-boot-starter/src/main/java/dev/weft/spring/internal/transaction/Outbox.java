package dev.weft.spring.internal.transaction;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.proxy.Publication;
import dev.weft.client.stream.KeptMessage;
import dev.weft.client.stream.Streams;
import java.util.UUID;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Writes durable publications to the database, in the caller's transaction if there is one. */
public final class Outbox {
    private final Weft weft;
    private final OutboxTable table;
    private final OutboxRelay relay;

    /** Wakes the relay. It also commits rows that another callback has written after the transaction's own commit. */
    private final class Commit implements TransactionSynchronization {
        private boolean isEnding;
        private boolean hasLateRows;

        @Override
        public void beforeCompletion() {
            isEnding = true;
        }

        @Override
        public void afterCompletion(int status) {
            if (status == STATUS_COMMITTED && (hasLateRows || !isEnding)) {
                table.commitAgain();
            }
            if (status != STATUS_ROLLED_BACK) {
                relay.wake();
            }
        }
    }

    public Outbox(Weft weft, OutboxTable table, OutboxRelay relay) {
        this.weft = weft;
        this.table = table;
        this.relay = relay;
    }

    Mono<Void> add(Publication publication) {
        if (!publication.weft().equals(weft)) {
            throw TransactionRouter.refusal(
                    publication,
                    "The outbox sends through the application's primary Weft bean, and this client has another. Use that one, or say immediate = true.");
        }
        Payload given = publication.payload();
        Payload payload = given.headers().containsKey(Streams.ID)
                ? given
                : given.withHeader(Streams.ID, UUID.randomUUID().toString());
        int keyHash = payload.headers()
                .getOrDefault(Payload.KEY, publication.subject())
                .hashCode();
        return weft.streams()
                .batches()
                .prepare(publication.subject(), payload, message -> write(publication, message, keyHash));
    }

    private Mono<Void> write(Publication publication, KeptMessage message, int keyHash) {
        if (!TransactionRouter.isInThreadsTransaction()) {
            Mono<Void> written = Mono.fromRunnable(() -> {
                table.insertAlone(message, keyHash);
                relay.wake();
            });
            return Schedulers.isInNonBlockingThread() ? written.subscribeOn(Schedulers.boundedElastic()) : written;
        }
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly() || !table.isInTransaction()) {
            throw TransactionRouter.refusal(
                    publication,
                    "Its transaction is read-only, or not on the application's primary DataSource, so it cannot write to the outbox."
                            + " Call it in one that can, or say immediate = true.");
        }
        Commit commit = ThreadCommit.registered(Commit.class, Commit::new);
        commit.hasLateRows |= commit.isEnding;
        table.insert(message, keyHash);
        return Mono.empty();
    }
}

package dev.weft.spring.internal.transaction;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.proxy.Publication;
import dev.weft.client.stream.KeptMessage;
import dev.weft.client.stream.Streams;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.apache.commons.logging.LogFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Writes durable publications to the database, in the caller's transaction if there is one. */
public final class Outbox {
    private static final String OWN_TRANSACTION = "Give that method the propagation REQUIRES_NEW.";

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
                endLateRows();
            }
            if (status != STATUS_ROLLED_BACK) {
                relay.wake();
            }
        }

        private void endLateRows() {
            if (table.isRollbackOnly()) {
                table.rollBackAgain();
                LogFactory.getLog(Weft.class)
                        .error(
                                "A transactional method has failed in a callback after a commit, so no durable message of those callbacks is sent. "
                                        + OWN_TRANSACTION);
            } else {
                table.commitAgain();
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
        int keyHash = hash(payload.headers().getOrDefault(Payload.KEY, publication.subject()));
        return weft.streams()
                .batches()
                .prepare(publication.subject(), payload, message -> write(publication, message, keyHash));
    }

    /** Keys with one hash hold each other up, and short strings often share their own. */
    private static int hash(String key) {
        var checksum = new CRC32C();
        checksum.update(key.getBytes(StandardCharsets.UTF_8));
        return (int) checksum.getValue();
    }

    private Mono<Void> write(Publication publication, KeptMessage message, int keyHash) {
        if (!TransactionRouter.isInThreadsTransaction()) {
            Mono<Void> written = Mono.fromRunnable(() -> {
                table.insertAlone(message, keyHash);
                relay.wake();
            });
            return Schedulers.isInNonBlockingThread() ? written.subscribeOn(Schedulers.boundedElastic()) : written;
        }
        if (EndedTransactions.isJoined()) {
            throw TransactionRouter.refusal(
                    publication,
                    "Its caller has joined a transaction that has already ended, so nothing would commit the message. "
                            + OWN_TRANSACTION);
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
